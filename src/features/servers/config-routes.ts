import type { FastifyInstance } from 'fastify';
import { messageOf, Refusal } from '../../platform/contract/errors.ts';
import type { JsonObject } from '../../platform/contract/json.ts';
import { type Checked, serve } from '../../platform/doors/serve.ts';
import { hashOf } from '../../platform/system/keys.ts';
import type { Config, ConfigEntry } from './configs/index.ts';
import { configs } from './contract/routes.ts';
import type { ConfigFile, ConfigServer } from './contract/servers.ts';
import { hider, shownIdentity, targetOf } from './identity.ts';
import type { Registry } from './registry.ts';
import type { ServerRecord } from './saved-servers.ts';
import { type PickedServer, serverName } from './schemas.ts';
import { secretsOf } from './secret-references.ts';
import { viewOf } from './views.ts';

/** Looking at a config file starts nothing. Only the servers that the owner picks do. */
export function configRoutes(app: FastifyInstance, registry: Registry): void {
  async function describeEntry(config: Config, entry: ConfigEntry): Promise<ConfigServer & { identity?: JsonObject }> {
    const { resolveEntry } = await import('./configs/index.ts');
    const { name, enabled } = entry;
    const connectedAs = registry.nameOf(placeOf(config, entry));
    try {
      const identity = registry.planner.identityOf(resolveEntry(config, entry, new Map()));
      const launch = shownIdentity(identity, hider(registry.planner.digest));
      return {
        name,
        enabled,
        connectedAs,
        target: targetOf(identity),
        fingerprint: hashOf(identity),
        launch,
        identity,
      };
    } catch (error) {
      return { name, enabled, connectedAs, problem: messageOf(error) };
    }
  }

  async function describeFile(file: string): Promise<ConfigFile> {
    const config = await read(file);
    const servers = await Promise.all(config.entries.map((entry) => describeEntry(config, entry)));
    return { file, program: config.program, servers: servers.map(({ identity: _stored, ...shown }) => shown) };
  }

  async function recordOf(config: Config, pick: PickedServer): Promise<ServerRecord> {
    const entry = config.entries.find(({ name }) => name.normalize() === pick.name.normalize());
    if (!entry) {
      const names = config.entries.map(({ name }) => name).join(', ') || 'none';
      throw new Refusal('not_found', `${config.file} has no server named "${pick.name}". It has: ${names}.`);
    }
    const { name, enabled, problem, identity, fingerprint, connectedAs } = await describeEntry(config, entry);
    if (!enabled) throw new Refusal('conflict', `"${name}" is turned off in ${config.file}. Turn it on there first.`);
    if (!identity) throw new Refusal('invalid_request', `"${name}" cannot be connected. ${problem}`);
    if (pick.fingerprint && pick.fingerprint !== fingerprint) {
      throw new Refusal('conflict', `"${name}" has changed in the file since it was shown. Look at it once more.`);
    }
    const ownName = pick.as ?? connectedAs ?? serverName.parse(name.replaceAll('/', '-'));
    return { name: ownName, config: placeOf(config, entry), identity };
  }

  async function describePicks({ body: { servers, ...rest } }: Checked<typeof configs.connect>) {
    const config = await read(rest.file);
    const records = await Promise.all(servers.map((pick) => recordOf(config, pick)));
    const secrets = [...new Set(records.flatMap(({ identity }) => secretsOf(identity)))];
    return {
      ...rest,
      replace: records.some(({ name }) => registry.find(name)) ? rest.replace : undefined,
      servers: records.map(({ name, identity }) => `${name}: ${targetOf(identity)}`),
      secrets: secrets.length > 0 ? secrets : undefined,
    };
  }

  serve(app, configs.find, async ({ query: { project } }) => {
    const files = (await import('./configs/index.ts')).findConfigFiles(project);
    const found = files.map((file) =>
      describeFile(file).catch((error): ConfigFile => ({ file, servers: [], problem: messageOf(error) })),
    );
    return (await Promise.all(found)).filter(({ servers, problem }) => problem || servers.length > 0);
  });
  serve(app, configs.read, ({ body }) => describeFile(body.file));
  serve(
    app,
    configs.connect,
    async ({ body: { file, servers, replace, allow, ...settings } }) => {
      const config = await read(file);
      const records = await Promise.all(servers.map((pick) => recordOf(config, pick)));
      for (const record of records) registry.checkName(record, replace);
      for (const record of records) await registry.add({ ...record, ...settings }, allow);
      return records.map(({ name }) => viewOf(registry, name));
    },
    { describe: describePicks },
  );
}

async function read(file: string): Promise<Config> {
  const { readConfig } = await import('./configs/index.ts');
  try {
    return readConfig(file);
  } catch (error) {
    throw new Refusal('invalid_request', messageOf(error));
  }
}

function placeOf({ file }: Config, { key, project }: ConfigEntry): ServerRecord['config'] {
  return { file, entry: key, project };
}
