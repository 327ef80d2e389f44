import type { JsonObject } from '../protocol/json.ts';
import type { Catalog } from './catalog.ts';
import type { Call, CallOutcome, Tool } from './toolbox.ts';

/** Names of the shelves whose tools run in Hermes: `hermes:SERVER` and `hermes-plugin:PLUGIN`. */
export const hostedName = /^hermes(-plugin)?:/;

/** Runs the tools on those shelves, and keeps the shelves filled. */
export interface ToolHost {
  call(tool: Tool, args: JsonObject, call: Call): Promise<CallOutcome>;
}

export type Shelves = Pick<Catalog, 'show' | 'pinAtFirstSight' | 'setAvailability' | 'remove' | 'of'>;
