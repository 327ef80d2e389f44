import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { isJsonObject, type JsonSchema } from '../../platform/contract/json.ts';
import { configFile } from '../../platform/hermes/config.ts';
import type { CommandLaunch, HostedServer, Listing, Tool } from '../servers/api.ts';
import { addedNameOf, addedTools } from './added-tools.ts';
import type { Known, Source } from './listings.ts';

/** How to start a copy of each granted server, as Hermes starts its own. */
export function hostedServers(
  sources: [string, Source][],
  home: string,
  shell: Known['shell'],
): Map<string, HostedServer> {
  const granted = sources.filter(([, { listing }]) => !listing.unshareable);
  return new Map(
    granted.map(([name, { listing, launch }]): [string, HostedServer] => [
      name,
      {
        identity: listing.identity,
        launch,
        config: { file: configFile(home), entry: String(listing.identity.hermes) },
        asHostStarts: (written, cwd) =>
          shell ? { ...written, cwd: resolve(shell.cwd, cwd), env: envOf(written, home, shell) } : written,
        addedTools,
        nameIn: (offered, tool) => addedNameOf(tool) ?? nameIn(offered, tool),
      },
    ]),
  );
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
