export interface TerminalSize {
  rows: number;
  columns: number;
}

/** Bytes are base64. The command is ended if its reader goes away. A signal gives the exit code 128 + its number. */
export type CommandEvent = { started: string } | { stdout: string } | { stderr: string } | CommandExit;

/** `interrupted`: it was ended with all of the dry run's commands, as by an apply. */
export interface CommandExit {
  exit: number;
  interrupted?: true;
}
