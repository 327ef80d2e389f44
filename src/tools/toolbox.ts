import type { CallToolResult } from '@modelcontextprotocol/client';
import type { JsonObject, JsonSchema } from '../protocol/json.ts';
import type { CeilingName } from '../protocol/links.ts';
import type { Answer, Progress, ToolQuestion, ToolSummary } from '../protocol/tools.ts';

/** Never changed in place: a new definition or state makes a new object. */
export interface Tool extends ToolSummary {
  inputSchema: JsonSchema;
  /** `waking`: a call would wait for its server to start, on demand or after a restart. */
  availability: 'ready' | 'waking' | 'down';
  ceiling?: CeilingName;
}

export interface Call {
  /** Aborting gives `unsent` before the call is sent, and `uncertain` after. */
  signal: AbortSignal;
  /** Asked after every wait, with nothing between it and the send. */
  maySend(): boolean;
  onProgress(progress: Progress): void;
  /** Reaches whoever made this call, and nobody else. */
  ask(question: ToolQuestion): Promise<Answer>;
}

/** `detail` is for the owner only. */
export type CallOutcome =
  /** The tool's reply, which may be its own error. */
  | { kind: 'answered'; result: CallToolResult }
  /** Proven not to have reached the tool. */
  | { kind: 'unsent'; detail: string }
  /** The server replied, but with a protocol error, a malformed result or too much. */
  | { kind: 'failed'; cause: 'error' | 'too_large'; detail: string }
  /** Sent, with no reply. It may have run, so it is never sent again. */
  | { kind: 'uncertain'; cause: 'timed_out' | 'connection_lost' | 'aborted'; detail: string };

/** All the tools there are. Any change to one is announced under the topic `tools`. */
export interface Toolbox {
  /** From memory, in constant time. Tools of a server that is down are still found. */
  find(id: string): Tool | undefined;
  list(): Tool[];
  /** Starts the tool's server if need be. Resolves once it is ready or down. */
  wake(id: string): Promise<void>;
  /** Sends once at most, and never rejects. */
  call(tool: Tool, args: JsonObject, call: Call): Promise<CallOutcome>;
}
