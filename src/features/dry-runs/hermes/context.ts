import type { Asking } from '../asking.ts';
import type { DryRuns } from '../dry-runs.ts';
import type { Holders } from './holders.ts';

/** What the guard and the slash command work with. */
export interface Context {
  dryRuns(): Promise<DryRuns>;
  asking: Asking;
  holders: Holders;
  /** The Hermes home, which need not be where the service would look for it. */
  hidden(): string[];
  mask(text: string): string;
}

export const USAGE = 'on [FOLDER] | off [keep|discard] | status | diff | verify | apply [PATH…] | discard';
