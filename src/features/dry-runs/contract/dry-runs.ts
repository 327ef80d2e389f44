// A dry run as its owner and its agent see it. Times are Unix milliseconds.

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

export interface BlockedAttempt {
  /**
   * `network`: the proxy refused a host. `write`: a file outside was thrown away. `reported`: a command's own error
   * line. `tool`: the agent refused a tool. `private`: a command missed a path that is out of view.
   */
  kind: 'network' | 'write' | 'reported' | 'tool' | 'private';
  target: string;
  count: number;
  at: number;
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

/** A test command that is approved already runs at once. Anything else waits for the owner. */
export type AskOutcome = { approvalId: string } | { verdict: Verdict };

/** A model's remarks on the changes. */
export interface ModelNotes {
  /** Whether the service runs with `GHOST_RUN_AI=1`. */
  enabled: boolean;
  /** By change id. */
  notes: Record<string, string>;
}

export const noteLimits = { files: 40, diffCharacters: 1200, noteCharacters: 400, seconds: 60 } as const;
