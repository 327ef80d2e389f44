import type { Json } from '../../../platform/contract/json.ts';
import type { Progress, ToolQuestion } from '../../servers/contract/tools.ts';

export type RunState = 'queued' | 'running' | 'succeeded' | 'failed' | 'interrupted' | 'cancelled';

export function hasEnded(state: RunState): boolean {
  return state !== 'queued' && state !== 'running';
}

/** A `resource_link` with this scheme is a file of the run: `GET /runs/<run>/files/<rest>`. */
export const runFileScheme = 'sharelet-file:';

/** MCP's content blocks, less whatever would describe the owner's computer. */
export type ContentBlock =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource'; resource: { uri: string; mimeType?: string; text?: string; blob?: string } }
  | { type: 'resource_link'; uri: string; name: string; description?: string; mimeType?: string; size?: number };

/** How the page shows a tool's data: as the weather panel, or its `text` as it is, never read as Markdown or JSON. */
export const presentations = ['weather', 'text'] as const;
export type Presentation = (typeof presentations)[number];

export interface RunResult {
  content: ContentBlock[];
  structuredContent?: Json;
  presentation?: Presentation;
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
