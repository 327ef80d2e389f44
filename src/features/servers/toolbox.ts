import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Pack } from '../../../packs/pack.ts';
import type { JsonObject, JsonSchema } from '../../platform/contract/json.ts';
import type { Masking } from '../../platform/vault/types.ts';
import type { ConfinementHold, GuestReach } from './contract/confinement.ts';
import type { Answer, Progress, ToolQuestion, ToolSummary } from './contract/tools.ts';

/** Never changed in place: a new definition or state makes a new object. */
export interface Tool extends ToolSummary {
  inputSchema: JsonSchema;
  /** `waking`: a call would wait for its server to start, on demand or after a restart. */
  availability: 'ready' | 'waking' | 'down';
  ceiling?: Pack['ceiling'];
}

/** What a link lends to its tool's server. */
export interface Scope {
  /** Equal for equal scopes. */
  key: string;
  isReadOnly: boolean;
  folders: string[];
  hosts: string[];
  /** The texts that the link fixes or offers as choices, any of which may name a path or a host. */
  values: string[];
}

/** A guest's run, as far as confinement depends on it. */
export interface GuestRun {
  link: string;
  scope: Scope;
  /** The tool is given a folder of this run's own. */
  hasFiles: boolean;
  /** The owner is trying the link. */
  isTrial: boolean;
  /** Without one, the call takes its own. */
  turn?: Turn;
}

/** The right to call one process of a server. */
export interface Turn {
  /** For a confined process: where to put a run's folder, and the path at which the process finds that place. */
  runsFolder?: { folder: string; shownAt: string };
  /** Of the credentials that the process holds. */
  masking?: Masking;
  end(): void;
}

/** What the caller of a tool gives beside its arguments. */
export interface Call {
  /** Absent for an agent's call. */
  guest?: GuestRun;
  /** Aborting gives `unsent` before the call is sent, and `uncertain` after. */
  signal: AbortSignal;
  /** Asked after every wait, with nothing between it and the send. */
  maySend(): boolean;
  onProgress(progress: Progress): void;
  /** Reaches whoever made this call, and nobody else. */
  ask(question: ToolQuestion): Promise<Answer>;
}

/** `detail` is for the owner only, as is `blocked`, which says what confinement kept from the server. */
export type CallOutcome = { blocked?: string } /** The tool's reply, which may be its own error. */ & (
  | { kind: 'answered'; result: CallToolResult }
  /** Proven not to have reached the tool. */
  | { kind: 'unsent'; detail: string }
  /** The server replied, but with a protocol error, a malformed result or too much. */
  | { kind: 'failed'; cause: 'error' | 'too_large'; detail: string }
  /** Sent, with no reply. It may have run, so it is never sent again. */
  | { kind: 'uncertain'; cause: 'timed_out' | 'connection_lost' | 'aborted'; detail: string }
);

/** All the tools there are. Any change to one is announced under the topic `tools`. */
export interface Toolbox {
  /** From memory, in constant time. Tools of a server that is down are still found. */
  find(id: string): Tool | undefined;
  list(): Tool[];
  /** The scopes of all open links, by server. A server that has any is confined. */
  setScopes(scopes: Map<string, Scope[]>): void;
  /** Finds out what `holdOf` and `reachOf` need to know of a server that no link uses yet. */
  survey(tool: Tool): Promise<void>;
  /** For a tool that is held or gone: its idle server may have been put right since it last listed its tools. */
  recheck(toolId: string): void;
  holdOf(tool: Tool, scope: Scope): ConfinementHold | undefined;
  reachOf(tool: Tool, scope: Scope): GuestReach | undefined;
  /** Whether the run could be sent without a wait. */
  isReady(tool: Tool, guest: GuestRun): boolean;
  /** Starts the run's process if need be, and waits until the run may call it. Throws why it may not. */
  takeTurn(tool: Tool, guest: GuestRun, signal: AbortSignal): Promise<Turn>;
  /** Sends once at most, and never rejects. */
  call(tool: Tool, args: JsonObject, call: Call): Promise<CallOutcome>;
}
