import type { RunResult } from '../../../platform/contract/tool-data.ts';
import type { Progress, ToolQuestion } from '../../servers/contract/tools.ts';

export type RunState = 'queued' | 'running' | 'succeeded' | 'failed' | 'interrupted' | 'cancelled';

export function hasEnded(state: RunState): boolean {
  return state !== 'queued' && state !== 'running';
}

export type RunErrorCode =
  /** The tool said no. Its own words go to the owner only. */
  | 'tool_failed'
  /** The tool said no, in words meant for the guest; `reason` is its own code for that. */
  | 'tool_refused'
  | 'result_too_large'
  /** The run succeeded, but its result has made room for newer ones. */
  | 'result_removed'
  | 'timed_out'
  | 'connection_lost'
  | 'service_stopped'
  | 'cancelled'
  | 'denied'
  | 'unanswered'
  | 'link_ended'
  | 'tool_changed'
  | 'tool_unavailable';

export interface RunError {
  code: RunErrorCode;
  message: string;
  reason?: string;
}

/** A run as its guest sees it. */
export interface Run {
  id: string;
  state: RunState;
  /** Rises with each change while the run is live. Pass it back as `seen` to miss none. */
  revision?: number;
  /** 1 is next. */
  queuePosition?: number;
  /** Queued until the owner answers. */
  awaitsApproval?: true;
  /** Too many requests are open to hold this one, so ask again after this long. */
  retryAfterSeconds?: number;
  progress?: Progress;
  question?: ToolQuestion & { id: string };
  result?: RunResult;
  error?: RunError;
  /** The tool was never called, so the run did not count. */
  refunded?: true;
}

/** A run as the owner sees it: never its input or result. Times are Unix milliseconds. */
export interface RunRecord {
  /** Orders the activity list and pages through it. */
  sequence: number;
  linkId: string;
  linkTitle: string;
  state: RunState;
  refunded: boolean;
  /** Equal inputs on one link have equal fingerprints. */
  inputFingerprint: string;
  createdAt: number;
  startedAt?: number;
  endedAt?: number;
  errorCode?: RunErrorCode;
  /** The tool's own words. Purged with the link's results. */
  errorDetail?: string;
}
