import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { isJsonObject, type JsonSchema } from '../../platform/contract/json.ts';
import { configFile } from '../../platform/hermes/config.ts';
import { secretsInFile } from '../servers/confine/file-secrets.ts';
import { placeOf } from '../servers/confine/holds.ts';
import { serverLimits } from '../servers/contract/servers.ts';
import type { Listing } from '../servers/definition.ts';
import type { HostedServer } from '../servers/hosted.ts';
import { credentialsOf } from '../servers/identity.ts';
import type { CommandLaunch, Plan } from '../servers/launch.ts';
import type { Tool } from '../servers/toolbox.ts';
import { addedNameOf, addedTools } from './added-tools.ts';
import type { Known, Shelf } from './listings.ts';

/** How to start a copy of each granted server, as Hermes starts its own. */
export function hostedServers(
  shelves: [string, Shelf][],
  home: string,
  shell: Known['shell'],
): Map<string, HostedServer> {
  const granted = shelves.filter(([, { listing }]) => !listing.hindrance);
  return new Map(
    granted.map(([name, { listing, launch }]): [string, HostedServer] => [
      name,
      {
        identity: listing.identity,
        place: launch ? placeOf(launch) : 'unknown_launch',
        plan: () => planOf(listing, home, shell),
        nameIn: (offered, tool) => addedNameOf(tool) ?? nameIn(offered, tool),
      },
    ]),
  );
}

async function planOf({ identity }: Listing, home: string, shell: Known['shell']): Promise<Plan> {
  const { readConfig, resolveEntry } = await import('../servers/configs/index.ts');
  const config = readConfig(configFile(home));
  const entry = config.entries.find(({ key }) => key === identity.hermes);
  if (!entry) throw new Error(`${config.file} no longer has a server named "${identity.hermes}".`);
  const { launch: written, credentials, fromFiles, missing, startSeconds } = resolveEntry(config, entry, new Map());
  if (missing.length > 0 && !('url' in written)) {
    throw new Error(
      `Its copy for guests needs ${missing.map(({ name }) => name).join(', ')}. Put that in the profile's .env.`,
    );
  }
  const cwd = shell && resolve(shell.cwd, typeof entry.written.cwd === 'string' ? entry.written.cwd : '');
  const launch = 'url' in written || !shell ? written : { ...written, cwd, env: envOf(written, home, shell) };
  // A key in the profile's .env is one under any name.
  const inDotenv = secretsInFile(join(home, '.env')).filter((value) => Object.values(fromFiles).includes(value));
  return {
    launch,
    identity,
    credentials: [...credentials, ...inDotenv, ...credentialsOf(launch)],
    startSeconds: startSeconds ?? serverLimits.startSeconds,
    addedTools,
  };
}

/** Hermes puts a command's own folder first on its PATH, and knows where its installer leaves Node.js. */
function envOf(
  { command, env }: CommandLaunch,
  home: string,
  shell: NonNullable<Known['shell']>,
): CommandLaunch['env'] {
  const installed = shell.nodePath?.split(delimiter).filter(Boolean) ?? [];
  const forNode = [...new Set([...installed, join(home, 'node/bin')]), join(homedir(), '.local/bin'), '/usr/local/bin'];
  const [first, last] = [
    isAbsolute(command) ? [dirname(command)] : [],
    /^(npx|npm|node)$/.test(command) ? forNode : [],
  ];
  const given = (env.PATH ?? shell.path).split(delimiter);
  const others = (folders: string[]): string[] => folders.filter((folder) => !given.includes(folder));
  return { ...env, PATH: [...others(first), ...given, ...others(last)].join(delimiter) };
}

/** Hermes rewrites names and schemas, so a pin cannot be compared whole. What the owner read must be the same. */
function nameIn({ tools }: Listing, { name, description, inputSchema, risk }: Tool): string | undefined {
  const inputsOf = (schema: unknown): string =>
    Object.keys((isJsonObject(schema) && ((schema as JsonSchema).properties as object)) || {})
      .sort()
      .join();
  const found = tools.find((tool) => tool.name.replace(/\W/g, '_') === name);
  if (!found || (found.description || description) !== description) return undefined;
  const hints = isJsonObject(found.annotations) ? found.annotations : {};
  const isRiskier = hints.destructiveHint === true || (risk === 'read-only' && hints.readOnlyHint !== true);
  return !isRiskier && inputsOf(found.inputSchema) === inputsOf(inputSchema) ? found.name : undefined;
}
