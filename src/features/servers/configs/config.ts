import { basename } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../platform/contract/json.ts';
import { isEnabled } from './entries.ts';
import { formatOf, parseConfig } from './parse.ts';
import { originOf } from './programs.ts';
import type { Syntax } from './references.ts';

/** One server in a config file. */
export interface ConfigEntry {
  /** Unique in its file. It is the key, unless several of Claude Code's projects use that. */
  name: string;
  key: string;
  project?: string;
  enabled: boolean;
  written: JsonObject;
}

export interface Config {
  file: string;
  program?: string;
  syntax: Syntax;
  workspace?: string;
  entries: ConfigEntry[];
  /** What each `${input:id}` asks for. */
  inputs: Map<string, { description?: string; password: boolean }>;
}

/** Reads another program's file, as it is now. Nothing is ever written to it. */
export function readConfig(file: string): Config {
  const data = parseConfig(file);
  const origin = originOf(file);
  const mcp = objectAt(data, 'mcp');
  // VS Code's settings.json and OpenCode 2 nest `servers` under `mcp`; OpenCode 1 has the servers there.
  const isNested = isJsonObject(mcp.servers) && !('type' in mcp.servers && typeof mcp.servers.type === 'string');
  const underMcp = entriesOf(isNested ? objectAt(mcp, 'servers') : mcp);
  const isOpenCode = underMcp.some(({ written }) => written.type === 'local' || written.type === 'remote');
  const entries = [
    ...['mcpServers', 'servers', 'mcp_servers'].flatMap((key) => entriesOf(objectAt(data, key))),
    ...(isNested || isOpenCode ? underMcp : []),
    ...Object.keys(objectAt(data, 'projects')).flatMap((project) =>
      entriesOf(objectAt(objectAt(objectAt(data, 'projects'), project), 'mcpServers'), project),
    ),
  ];
  const inputs = [data.inputs, mcp.inputs].flat().filter(isJsonObject);
  const usual = formatOf(file) === 'TOML' ? 'literal' : 'braces';
  return {
    file,
    ...origin,
    syntax: origin.syntax ?? (isOpenCode ? 'opencode' : usual),
    entries: withUniqueNames(entries),
    inputs: new Map(
      inputs.map(({ id, description, password }) => [
        String(id),
        { description: typeof description === 'string' ? description : undefined, password: password === true },
      ]),
    ),
  };
}

function objectAt(parent: JsonObject, key: string): JsonObject {
  const value = parent[key];
  return isJsonObject(value) ? value : {};
}

function entriesOf(servers: JsonObject, project?: string): ConfigEntry[] {
  return Object.entries(servers).flatMap(([key, written]) =>
    isJsonObject(written) ? [{ name: key, key, project, enabled: isEnabled(written), written }] : [],
  );
}

function withUniqueNames(entries: ConfigEntry[]): ConfigEntry[] {
  const taken = new Set<string>();
  return entries.flatMap((entry) => {
    const { key, project } = entry;
    const choices = project ? [key, `${key}@${basename(project)}`, `${key}@${project}`] : [key];
    const name = choices.find((choice) => !taken.has(choice));
    if (name === undefined) return [];
    taken.add(name);
    return [{ ...entry, name }];
  });
}
