import type { Bases } from './bases.ts';
import type { OwnerEdits } from './owner-edits.ts';
import type { Tree } from './tree.ts';

/** Where commands' changes land. For each path that has a base, `changed` holds what the dry run has there. */
export interface Layer {
  readonly real: Tree;
  readonly changed: Tree;
  readonly bases: Bases;
  readonly ownerEdits: OwnerEdits;
  /** Whether `changed` holds the paths that have no base too. */
  readonly isWholeCopy: boolean;
  /** Gives a base to each newly touched path. Says whether it could read all, so that there is no need to look again. */
  capture(): Promise<boolean>;
  /** Called while nothing is mounted, just before something is. */
  beforeMount(): Promise<void>;
}

/** The note that holds where a repository's refs pointed when the dry run began to change it. */
export function refsNote(gitFolder: string): string {
  return `refs ${gitFolder}`;
}
