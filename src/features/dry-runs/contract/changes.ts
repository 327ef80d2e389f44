// What a dry run has changed. Paths are relative to its root, with `/`.
import { Refusal } from '../../../platform/contract/errors.ts';

export type Risk = 'low' | 'medium' | 'high';

export const riskOfReason = {
  git_hooks: 'high',
  git_config: 'high',
  secret_file: 'high',
  secret_content: 'high',
  migration: 'high',
  database: 'high',
  mass_delete: 'high',
  executable: 'high',
  open_permissions: 'high',
  link_outside: 'high',
  dry_run_settings: 'high',
  git_history: 'medium',
  dependencies: 'medium',
  build_config: 'medium',
  deleted: 'medium',
  mode: 'medium',
  large: 'medium',
  ordinary: 'low',
} as const satisfies Record<string, Risk>;

export type RiskReason = keyof typeof riskOfReason;

export type ConflictReason =
  /** The owner changed it too, and the two do not merge. */
  | 'both_changed'
  /** The owner changed it while a command ran, so what the agent began from is not certain. */
  | 'base_unknown'
  /** The owner changed it after the dry run began and before the agent did. It is applied only as `reviewed`. */
  | 'edited_first'
  | 'database_in_use'
  /** A folder above it is now a file or a symlink. */
  | 'folder_replaced'
  | 'refs_moved'
  /** A socket, pipe or device. */
  | 'special_file'
  | 'unreadable';

/** One side of a change. `mode` is the permission bits, such as 0o644. */
export interface Side {
  kind: 'file' | 'symlink' | 'folder' | 'special';
  mode?: number;
  bytes?: number;
  target?: string;
}

export interface Change {
  /** Covers the path and both sides' bytes, so a change that moves on gets a new id. */
  id: string;
  path: string;
  /** `mode`: only permissions. `replaced`: another kind of thing. `repository`: all that changed in one `.git`. */
  change: 'added' | 'modified' | 'deleted' | 'renamed' | 'mode' | 'replaced' | 'repository';
  /** For `renamed`. */
  from?: string;
  before?: Side;
  after?: Side;
  risk: Risk;
  reason: RiskReason;
  /** Present for text, but for that in generated folders, whose `ChangeDetail` still has hunks. */
  lines?: { added: number; removed: number };
  /** Whether it has a `Preview`. */
  image?: boolean;
  /** The owner changed the file too, and applying keeps both. */
  merges?: boolean;
  /** It cannot be applied, and is left alone. */
  conflict?: ConflictReason;
  /** The generated or ignored path that it is folded under. A high risk is never folded. */
  folded?: string;
  /** The nested repository that it lies in. */
  repository?: string;
}

export interface ChangeList {
  /** Changes whenever any change does. */
  version: string;
  /** By risk, then path. */
  changes: Change[];
}

export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  /** Each begins with a space, `+` or `-`, or is `\ No newline at end of file`. */
  lines: string[];
}

export interface ChangeDetail extends Change {
  /** From the file's starting bytes to the dry run's. Only those of a `modified` file can be chosen singly. */
  hunks: Hunk[];
  /** For `repository`: its files, with hunks for hooks, configuration, refs and logs. Objects are only counted. */
  members?: { path: string; change: Change['change']; hunks: Hunk[] }[];
  objects?: number;
}

export interface Preview {
  mimeType: string;
  base64: string;
}

export interface ApplyOutcome {
  applied: string[];
  /** Those of `applied` that also keep edits of the owner's. */
  merged: string[];
  conflicts: { path: string; conflict: ConflictReason }[];
}

export interface UndoOutcome {
  restored: string[];
}

/** The changes at or under these paths, or all of them if none is given. */
export function changesUnder(changes: Change[], paths: string[]): Change[] {
  if (paths.length === 0) return changes;
  const holds = (folder: string, path: string): boolean => folder === '' || `${path}/`.startsWith(`${folder}/`);
  const matches = ({ path, from }: Change, given: string): boolean => holds(given, path) || holds(given, from ?? path);
  const unknown = paths.find((given) => !changes.some((change) => matches(change, given)));
  if (unknown !== undefined) throw new Refusal('not_found', `The dry run has no change to ${unknown || 'apply'}.`);
  return changes.filter((change) => paths.some((given) => matches(change, given)));
}

/**
 * The changes to files that the owner edited first, in the sets that one look settles.
 * An install or a build touches thousands that have no diff to look at, so those go by their folded folder.
 */
export function looksAmong(changes: Change[]): Look[] {
  const looks = new Map<string, Look>();
  for (const change of changes.filter(({ conflict }) => conflict === 'edited_first')) {
    const path = (!change.lines && change.folded) || change.path;
    if (!looks.get(path)?.changes.push(change)) looks.set(path, { path, changes: [change] });
  }
  return [...looks.values()].map((look) => (look.changes.length > 1 ? look : { ...look, path: look.changes[0].path }));
}

export interface Look {
  /** A file's, or that of the folder that holds several. */
  path: string;
  changes: [Change, ...Change[]];
}
