/**
 * Dry runs. The owner's API is under `/api/ghost`, and each change to one is announced as the topic `ghost`.
 *
 *   GET    /ghost                              → DryRun[]
 *   POST   /ghost                StartRequest  → DryRun (the one that exists, switched on, if there is one)
 *   GET    /ghost/:id                          → DryRun
 *   PUT    /ghost/:id/allowed    Allowed       → DryRun
 *   PATCH  /ghost/:id/allowed    AllowedChange → DryRun
 *   GET    /ghost/:id/changes                  → ChangeList
 *   GET    /ghost/:id/changes/:change          → ChangeDetail (404 once that change is not current)
 *   GET    /ghost/:id/changes/:change/:side    → Preview (side: before or after)
 *   POST   /ghost/:id/verify     VerifyRequest → Verdict (held until the command ends, which it does if the caller leaves)
 *   POST   /ghost/:id/apply      ApplyRequest  → ApplyOutcome
 *   POST   /ghost/:id/undo       {at?}         → UndoOutcome (409 if `at` is not that of `DryRun.undoable`)
 *   POST   /ghost/:id/discard    {version?}    → DryRun (drops every change; 409 if `version` is not current)
 *   POST   /ghost/:id/off        OffRequest & Shown → {kept: boolean}
 *   POST   /ghost/:id/commands   CommandRequest → CommandEvent, one a line
 *   POST   /ghost/:id/commands/:command  CommandInput → {}
 *
 * Under `/agent`, an agent has the reads, `POST /ghost` and the two `commands` routes, for the dry runs that it or
 * the owner began, and also:
 *
 *   POST   /ghost/:id/blocked    {target}      → {} (notes a tool that it refused)
 *   POST   /ghost/:id/ask        AskRequest    → AskOutcome
 *
 * Paths are relative to the root, with `/`. Times are Unix milliseconds.
 */

import { Refusal } from '../../../platform/contract/errors.ts';

export const ghostLimits = {
  /** A larger file is applied whole, with no hunks, merge or preview. */
  comparedBytes: 4 * 1024 * 1024,
  dryRuns: 100,
  blockedAttempts: 200,
  verifySeconds: 600,
  verifyLogBytes: 12 * 1024,
  allowedEntries: 100,
} as const;

/** `overlay` and `copy` run under bubblewrap, and `clone` under macOS's sandbox-exec. */
export type Confinement = 'overlay' | 'copy' | 'clone' | 'unconfined';

export type FallbackReason = 'asked' | 'no_overlay' | 'nested_mount' | 'foreign_owner' | 'folder_rename' | 'no_sandbox';

export interface Allowed {
  /** `name`, `*.name` or `name:port`, reached through the proxy. */
  hosts: string[];
  /** Environment variables that commands keep although they look like keys. */
  keys: string[];
  /** Absolute paths that commands see although they are private. Absent when there is none. */
  paths?: string[];
}

/**
 * A part of each request that would end running commands: apply, undo, discard, off, and one that hides a path, takes
 * a shown one back or asks for a copy. Unless it covers them: `confirmation_required`, with `data.running`.
 */
export interface Ending {
  /** Those of `DryRun.running` that the owner has agreed to end, or `true` for any. */
  ends?: string[] | true;
}

/** Leaves the other entries as they are. */
export type AllowedChange = Partial<Record<'add' | 'remove', Partial<Allowed>>>;

export interface DryRun {
  id: string;
  root: string;
  /** Tells apart dry runs of one folder, such as one for each conversation. */
  scope?: string;
  /** The agent that began it. */
  agent?: { id: string; name: string };
  /** `off`: it takes no commands, and its changes are kept. */
  state: 'on' | 'off';
  /** It is off with no changes, and stays only so that its last apply can be undone. */
  ended?: boolean;
  confinement: Confinement;
  /** Why it is no overlay. `detail` is an English sentence. */
  fallback?: { reason: FallbackReason; detail: string };
  /** The folder that holds the changed files. */
  keptAt: string;
  allowed: Allowed;
  /** Whether a command or a background process is running. Apply, undo and discard end them. */
  busy: boolean;
  /** Their command lines, while it is busy. */
  running?: string[];
  blocked: BlockedAttempt[];
  /** Absent while no command is set. */
  verify?: { command: string; approved: boolean; running: boolean };
  verdict?: Verdict;
  /** The latest apply that can be undone. `partial`: it, or its undo, was cut short and is half done. */
  undoable?: { at: number; changes: number; partial?: boolean };
  /** Why the latest request that the owner approved in the inbox could not be carried out. */
  failure?: string;
  createdAt: number;
}

export interface StartRequest extends Ending {
  root: string;
  scope?: string;
  /** A full copy in place of an overlay. */
  copy?: boolean;
  /** Accepts a copy with no confinement, where nothing can confine. */
  unconfined?: boolean;
  /** The caller's `GHOST_RUN_TEST`. */
  testCommand?: string;
  /** The caller's `GHOST_RUN_IGNORE`, as patterns. */
  ignore?: string[];
  /** More absolute paths to hide from commands. */
  hide?: string[];
}

export interface BlockedAttempt {
  /** `network`: the proxy refused a host. `write`: a file outside was thrown away. `reported`: a command's own error line. `tool`: the agent refused a tool. `private`: a command missed a path that is out of view. */
  kind: 'network' | 'write' | 'reported' | 'tool' | 'private';
  target: string;
  count: number;
  at: number;
}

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

export interface ApplyRequest {
  /** `hunks` are indexes into `ChangeDetail.hunks`. An id that is not current refuses all, with `conflict`. */
  changes: {
    id: string;
    hunks?: number[];
    /** The owner has looked at this `edited_first` change, and wants it all the same. */
    reviewed?: boolean;
  }[];
  /** Without it, a high risk refuses all, with `confirmation_required`. */
  confirmHighRisk?: boolean;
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

/** With changes and neither of these, `off` is refused with `confirmation_required`. */
export interface OffRequest {
  keep?: boolean;
  discard?: boolean;
}

/**
 * What the owner was shown before `off`. With `version`, `discard` drops only those changes, and the undo only if
 * `undoAt` names it. An undo that is not dropped outlasts `off`.
 */
export interface Shown {
  version?: string;
  undoAt?: number;
}

export interface VerifyRequest {
  /** The caller's `GHOST_RUN_TEST`. */
  testCommand?: string;
  /** The exact command that the owner was shown. Until it is approved: `confirmation_required`, with `data.command`. */
  approve?: string;
  /** Keeps the approval for this folder and command. */
  remember?: boolean;
}

export interface Verdict {
  command: string;
  outcome: 'passed' | 'failed' | 'timed_out';
  exitCode: number;
  /** The end of its output. */
  log: string;
  /** The `ChangeList.version` that it ended on. With any other, the verdict is out of date. */
  version: string;
  at: number;
  milliseconds: number;
}

/** What only the owner may do. Each files an approval of the kind `dry_run_<action>`, and is carried out on a yes. */
export type AskRequest =
  /** Without `paths`, every change. A folder stands for all in it. */
  | { action: 'apply'; paths?: string[] }
  | { action: 'discard' }
  | ({ action: 'off' } & OffRequest)
  /** Runs at once if its command is approved already. */
  | { action: 'verify'; testCommand?: string }
  | ({ action: 'allow' } & Partial<Allowed>);

export type AskOutcome = { approvalId: string } | { verdict: Verdict };

export interface TerminalSize {
  rows: number;
  columns: number;
}

export interface CommandRequest {
  command: string[];
  /** Absolute, as in the real folder. The root by default. */
  cwd?: string;
  /** Keys are taken out of it. The service's own by default. */
  env?: Record<string, string>;
  /** The service's own by default. */
  umask?: number;
  terminal?: TerminalSize;
  /** Whether input will follow. Otherwise the command reads an empty one. */
  input?: boolean;
  /** For a burst of short commands: they share a mount for up to two seconds, and may miss the owner's edits in that time. */
  keepWarm?: boolean;
}

/** Bytes are base64. The command is ended if its reader goes away. A signal gives the exit code 128 + its number. */
export type CommandEvent = { started: string } | { stdout: string } | { stderr: string } | CommandExit;

/** `interrupted`: it was ended with all of the dry run's commands, as by an apply. */
export interface CommandExit {
  exit: number;
  interrupted?: true;
}

export type CommandInput =
  | { stdin: string }
  | { end: true }
  | { resize: TerminalSize }
  | { signal: 'SIGINT' | 'SIGTERM' | 'SIGHUP' | 'SIGKILL' };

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
