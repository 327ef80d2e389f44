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
