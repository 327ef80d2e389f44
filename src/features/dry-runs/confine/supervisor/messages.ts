import type { TerminalSize } from '../../contract/commands.ts';

export interface Launch {
  id: string;
  command: string[];
  cwd: string;
  env: Record<string, string>;
  umask?: number;
  terminal?: TerminalSize;
  input?: boolean;
}

/** A command's streams are named `<id>.0`, `<id>.1` and `<id>.2`. */
export type ToSupervisor =
  { run: Launch } | { id: string; signal: NodeJS.Signals } | { id: string; resize: TerminalSize };

export type FromSupervisor =
  | { is: 'ready'; proxyPort: number }
  /** `isIdle`: no process is left. Otherwise `idle` follows when that is so. */
  | { is: 'exit'; id: string; code: number; isIdle: boolean }
  | { is: 'idle' }
  | { is: 'background'; commands: string[] }
  /** A connection to the proxy, as the stream of this name. */
  | { is: 'connection'; stream: string };
