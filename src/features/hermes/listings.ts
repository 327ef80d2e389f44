import { z } from 'zod';
import { messageOf } from '../../platform/contract/errors.ts';
import { isJsonObject, type Json } from '../../platform/contract/json.ts';
import { builtPath } from '../../platform/system/install.ts';
import type { Definition, Listing, Sources } from '../servers/api.ts';
import type { PluginCode } from './plugin-code.ts';
import type { Inventory, Registered } from './schemas.ts';
import type { Grants, NativeGrant } from './settings.ts';

/** The newest definitions that any Hermes process has shown. */
export interface Known extends Pick<Inventory, 'folders' | 'plugins' | 'shell'> {
  /** An MCP server's tools under its toolset, and a plugin's tool under its own name. */
  groups: Record<string, Registered[]>;
}

/** One of Hermes's MCP servers or plugins, as the catalog shows it. */
export interface Source {
  listing: Listing;
  /** By their names in the catalog. */
  tools: Map<string, Registered & Pick<NativeGrant, 'presentation'>>;
  /** For an MCP server. */
  toolset?: string;
  /** As Hermes's config has it. */
  launch?: z.infer<typeof launchSchema>;
}

export const isMcp = ({ toolset }: Registered): boolean => toolset.startsWith('mcp-');

const strings = z.record(z.string(), z.coerce.string()).catch({});
const launchSchema = z.union([
  z.object({ url: z.string(), headers: strings }),
  z.object({ command: z.coerce.string().catch(''), args: z.array(z.coerce.string()).catch([]), env: strings }),
]);

/** Hermes's MCP servers, granted or not, since pins cover them all. */
export function serverSources(
  { groups }: Known,
  grants: Grants,
  { identityOf }: Pick<Sources, 'identityOf'>,
): [string, Source][] {
  return Object.values(groups).flatMap((tools): [string, Source][] => {
    if (!tools[0] || !isMcp(tools[0])) return [];
    const { toolset } = tools[0];
    const server = toolset.slice('mcp-'.length);
    const launch = launchSchema.safeParse(grants.launches[server]).data;
    if (launch && 'args' in launch && isOurDoor([launch.command, ...launch.args])) return [];
    const prefix = `mcp__${server.replace(/\W/g, '_')}__`;
    const named = new Map(tools.map((tool) => [tool.name.replace(prefix, ''), tool]));
    const reason = `Add "${server}" to plugins.entries.sharelet.mcp_allowlist in Hermes's config.yaml.`;
    const listing: Listing = {
      identity: { hermes: server, ...(launch && identityOf(launch)) },
      tools: [...named].map(([name, tool]) => definitionOf(name, tool)),
      unshareable: grants.mcpServers.includes(server) ? undefined : { obstacle: 'unsupported', reason },
    };
    return [[`hermes:${server.replaceAll('/', '_')}`, { listing, tools: named, toolset, launch }]];
  });
}

/** The granted plugin tools that Hermes has, and why each other one is missing. */
export function pluginSources(
  known: Known,
  { nativeTools }: Grants,
  code: PluginCode,
): { sources: [string, Source][]; problems: string[] } {
  const sources = new Map<string, Source>();
  const problems: string[] = [];
  for (const grant of nativeTools) {
    try {
      const { plugin, presentation } = grant;
      const tool = known.groups[grant.tool]?.[0];
      if (plugin === 'sharelet') throw new Error('It manages Sharelet itself.');
      if (!tool || !known.plugins.includes(plugin)) throw new Error(`Hermes has not loaded it from "${plugin}".`);
      if (tool.toolset !== grant.toolset) throw new Error(`Its toolset is "${tool.toolset}", not "${grant.toolset}".`);
      if (!tool.sourceFile) throw new Error('Its handler has no source file.');
      const source = code.of(known.folders[grant.source_dir] ?? grant.source_dir, tool.sourceFile);
      const definition = { ...withBounds(definitionOf(tool.name, tool), grant), source };
      const name = `hermes-plugin:${plugin.replaceAll('/', '_')}`;
      const entry: Source = sources.get(name) ?? { listing: { identity: { plugin }, tools: [] }, tools: new Map() };
      if (entry.tools.has(tool.name)) throw new Error('It is granted twice, and only the first grant counts.');
      entry.listing.tools.push(definition);
      entry.tools.set(tool.name, { ...tool, presentation });
      sources.set(name, entry);
    } catch (error) {
      problems.push(`The grant of ${grant.tool} has no effect. ${messageOf(error)}`);
    }
  }
  return { sources: [...sources], problems };
}

function definitionOf(name: string, { schema, hints }: Registered): Definition {
  return { ...hints, name, description: schema.description ?? '', inputSchema: schema.parameters ?? null };
}

/** Bounds only narrow: the tool's own limits stay where they are tighter. */
function withBounds(definition: Definition, { bounds }: NativeGrant): Definition {
  const inputSchema = structuredClone(definition.inputSchema ?? null);
  for (const [name, { minimum, maximum }] of Object.entries(bounds)) {
    const properties = isJsonObject(inputSchema) ? inputSchema.properties : undefined;
    const input = isJsonObject(properties) ? properties[name] : undefined;
    if (!isJsonObject(input) || (input.type !== 'number' && input.type !== 'integer')) {
      throw new Error(`Its bounds name "${name}", which is not one of its number inputs.`);
    }
    const own = (limit: Json | undefined): number[] => (typeof limit === 'number' ? [limit] : []);
    if (minimum !== undefined) input.minimum = Math.max(minimum, ...own(input.minimum));
    if (maximum !== undefined) input.maximum = Math.min(maximum, ...own(input.maximum));
    if (Number(input.minimum) > Number(input.maximum)) throw new Error(`Its bounds leave no value for "${name}".`);
  }
  return { ...definition, inputSchema };
}

/** `sharelet mcp` lists what the owner has switched on, so it is neither pinned nor shared. */
function isOurDoor(words: string[]): boolean {
  const program = words.findIndex((word) => word === builtPath('cli.js') || /(^|[\\/])sharelet(\.cmd)?$/.test(word));
  return program >= 0 && words.includes('mcp', program);
}
