import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Paths } from '../../platform/system/paths.ts';

/** What one dry run keeps on disk. */
export interface Places {
  folder: string;
  /** An overlay's changed files, and the kernel's scratch space for them. */
  upper: string;
  work: string;
  /** A copy that commands change, the untouched one that it is compared with, and its files' first stamps. */
  copy: string;
  original: string;
  stamps: string;
  bases: string;
  /** The names that the real folder has held since the dry run began, and what applies and undos wrote there. */
  names: string;
  written: string;
  /** There while a discard is under way. */
  discarded: string;
  journal: string;
  temp: string;
  /** Where writes to the home folder end up. */
  outside: string;
}

export function placesOf({ stateDir }: Paths, id: string): Places {
  return placesIn(join(realpathSync.native(stateDir), 'dry-runs', id));
}

export function placesIn(folder: string): Places {
  const at = (name: string): string => join(folder, name);
  return {
    folder,
    upper: at('changes'),
    work: at('work'),
    copy: at('copy'),
    original: at('original'),
    stamps: at('stamps.json'),
    bases: at('bases.sqlite'),
    names: at('names.json'),
    written: at('written.json'),
    discarded: at('discarded'),
    journal: at('journal'),
    temp: at('tmp'),
    outside: at('outside'),
  };
}
