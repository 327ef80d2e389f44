import type { Pack } from '../../../packs/pack.ts';
import type { Sources, ToolHost } from './hosted.ts';
import type { Toolbox } from './toolbox.ts';

// Only types, so that importing this loads none of the feature's code.
export type { Definition, Listing } from './definition.ts';
export type { HostedServer, Sources, ToolHost } from './hosted.ts';
export type { AddedTool, CommandLaunch } from './launch.ts';
export type { Call, CallOutcome, GuestRun, Scope, Tool, Toolbox, Turn } from './toolbox.ts';

/** What other features get of this one. */
export interface Servers {
  /** Finds and calls tools, wherever they come from. */
  toolbox: Toolbox;
  /** Adds the tools that another program runs. */
  sources: Sources;
  /** Names the program that runs those tools. */
  setHost(host: ToolHost): void;
  /** Gives a bundled pack what it needs from the owner. */
  setUpPack(name: string, setup: Pick<Pack, 'env' | 'missingSetup'>): void;
}
