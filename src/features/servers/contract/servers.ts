import type { JsonObject } from '../../../platform/contract/json.ts';
import type { Allowances, Blocked, ConfinementHold, ServerConfinement } from './confinement.ts';

export const serverLimits = {
  nameLength: 100,
  /** How long a server may take to answer its handshake, unless the owner allows more. */
  startSeconds: 120,
  maxStartSeconds: 3600,
  /** How long a server that holds no state runs with no call, and how long a bundled pack does. */
  idleSeconds: 600,
  packIdleSeconds: 30,
  tools: 10_000,
  logLines: 500,
  logLineLength: 2000,
  configBytes: 32 * 1024 * 1024,
} as const;

/** A value that a config file refers to and does not hold. */
export interface MissingValue {
  kind: 'input' | 'variable';
  name: string;
  description?: string;
}

/** How a server was launched when last approved, and how its config file says to launch it now. */
export interface LaunchChange {
  /** Approving must name this, so that it fits only what was shown. */
  fingerprint: string;
  before: string;
  after: string;
}

/** What only the owner can do for a server. */
export type ServerNeed =
  | { state: 'needs_input'; missing: MissingValue[] }
  | { state: 'needs_approval'; change: LaunchChange }
  | { state: 'needs_sign_in' };

/** An `idle` server is not running, and starts when it is called. */
export type ServerStatus =
  | { state: 'idle' | 'starting' | 'ready' }
  | (({ state: 'failed'; retryAt?: number } | ServerNeed) & { problem: string });

export type ServerState = ServerStatus['state'];

/** A server as `sharelet servers` and the console show it. It holds no credential. */
export type ServerView = ServerStatus & {
  name: string;
  source: 'pack' | 'command' | 'url' | 'file' | 'hermes';
  /** The command line or address, with credentials hidden. */
  target?: string;
  file?: string;
  tools: number;
  heldTools: number;
  protocolVersion?: string;
  signedIn?: boolean;
  confinement: ServerConfinement;
  /** The rest is absent for a bundled pack. */
  allowances?: Allowances;
  hold?: ConfinementHold;
  blocked?: Blocked[];
  /** Holds its private home, which exists once it has been confined. */
  privateFolder?: string;
};

export interface LogLine {
  time: number;
  source: 'stderr' | 'stdout' | 'server' | 'sharelet';
  text: string;
}

/** A server that a config file describes. */
export interface ConfigServer {
  name: string;
  enabled: boolean;
  target?: string;
  /** Picking may name this, so that it fits only the launch that was shown. */
  fingerprint?: string;
  /** All that decides which program runs, with credentials hidden. */
  launch?: JsonObject;
  /** Why it cannot be connected. */
  problem?: string;
  /** Its name in Sharelet, once it is connected. */
  connectedAs?: string;
}

export interface ConfigFile {
  file: string;
  /** The program that keeps its servers there, if the place is a known one. */
  program?: string;
  servers: ConfigServer[];
  problem?: string;
}
