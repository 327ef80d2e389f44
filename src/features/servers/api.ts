import type { Pack } from '../../../packs/pack.ts';
import type { Shelves, ToolHost } from './hosted.ts';
import type { Toolbox } from './toolbox.ts';

export type { Call, CallOutcome, GuestRun, Scope, Tool, Toolbox, Turn } from './toolbox.ts';

/** What other features get of this one. */
export interface Servers {
  toolbox: Toolbox;
  shelves: Shelves;
  setHost(host: ToolHost): void;
  /** Gives a bundled pack what it needs from the owner. */
  setUpPack(name: string, setup: Pick<Pack, 'env' | 'missingSetup'>): void;
}
