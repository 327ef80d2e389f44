import type { JsonObject } from '../../platform/contract/json.ts';
import type { Catalog } from './catalog.ts';
import type { Listing } from './definition.ts';
import type { AddedTool, CommandLaunch, Launch } from './launch.ts';
import type { Call, CallOutcome, Tool } from './toolbox.ts';

/** Names of the sources whose tools run in Hermes: `hermes:SERVER` and `hermes-plugin:PLUGIN`. */
export const hostedName = /^hermes(-plugin)?:/;

/** Runs the tools of those sources, and keeps their listings current. */
export interface ToolHost {
  /** Brings the listings in line with the grants as they are on disk now. */
  refresh(): Promise<void>;
  call(tool: Tool, args: JsonObject, call: Call): Promise<CallOutcome>;
}

/** One of Hermes's MCP servers that the owner has granted. Guests get a confined copy of it. */
export interface HostedServer {
  /** Changes with its launch. */
  identity: JsonObject;
  /** As the config file spells it. Without one, no copy can be started. */
  launch?: Launch;
  /** The copy's launch is read from here at each start. */
  config: { file: string; entry: string };
  /** Gives a command the working folder and `PATH` that the host would. `writtenCwd` is the config file's own text. */
  asHostStarts(launch: CommandLaunch, writtenCwd: string): CommandLaunch;
  addedTools: Map<string, AddedTool>;
  /** The copy's name for a tool, if it offers it as Hermes shows it. */
  nameIn(listing: Listing, tool: Tool): string | undefined;
}

/** A host's part of the catalog. A source is a server or a plugin, and its name begins the id of each of its tools. */
export interface Sources extends Pick<Catalog, 'show' | 'pinAtFirstSight' | 'setAvailability' | 'remove' | 'of'> {
  /** Replaces the set of granted servers. The keys are the names of their sources. */
  setHosted(servers: Map<string, HostedServer>): Promise<void>;
  /** A launch without its credentials, in the form in which it is pinned. */
  identityOf(launch: Launch): JsonObject;
}
