import type { JsonObject } from '../../platform/contract/json.ts';
import type { Catalog } from './catalog.ts';
import type { Place } from './confine/holds.ts';
import type { Listing } from './definition.ts';
import type { Plan } from './launch.ts';
import type { Call, CallOutcome, Tool } from './toolbox.ts';

/** Names of the shelves whose tools run in Hermes: `hermes:SERVER` and `hermes-plugin:PLUGIN`. */
export const hostedName = /^hermes(-plugin)?:/;

/** Runs the tools on those shelves, and keeps the shelves filled. */
export interface ToolHost {
  /** Brings the shelves in line with the grants as they are on disk now. */
  refresh(): Promise<void>;
  call(tool: Tool, args: JsonObject, call: Call): Promise<CallOutcome>;
}

/** One of Hermes's MCP servers that the owner has granted. Guests get a confined copy of it. */
export interface HostedServer {
  /** Changes with its launch. */
  identity: JsonObject;
  place: Place;
  plan(): Promise<Plan>;
  /** The copy's name for a tool, if it offers it as Hermes shows it. */
  nameIn(listing: Listing, tool: Tool): string | undefined;
}

export interface Shelves extends Pick<Catalog, 'show' | 'pinAtFirstSight' | 'setAvailability' | 'remove' | 'of'> {
  /** By the names of their shelves. */
  setHosted(servers: Map<string, HostedServer>): void;
}
