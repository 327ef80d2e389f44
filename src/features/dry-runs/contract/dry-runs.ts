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

export const dryRunLimits = {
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
