import type { JsonObject, Pointer } from './json.ts';

/** Each refusal's HTTP status. Callers branch on the codes, so they are public. */
export const refusalStatus = {
  invalid_request: 400,
  invalid_input: 400,
  unauthorized: 401,
  forbidden: 403,
  not_shareable: 403,
  denied: 403,
  bad_signature: 403,
  unknown_link: 404,
  not_found: 404,
  too_slow: 408,
  unanswered: 408,
  conflict: 409,
  request_conflict: 409,
  tool_changed: 409,
  confirmation_required: 409,
  ceiling_too_low: 409,
  closed: 410,
  expired: 410,
  too_large: 413,
  unsupported_type: 415,
  wrong_host: 421,
  signature_required: 428,
  exhausted: 429,
  ceiling_reached: 429,
  rate_limited: 429,
  busy: 429,
  internal: 500,
  paused: 503,
  tool_unavailable: 503,
  service_unavailable: 503,
  host_offline: 503,
} as const;

export type RefusalCode = keyof typeof refusalStatus;

/** One wrong value. `keyword` and `params` let a page word it in the reader's language. */
export interface FieldError {
  /** With real list indexes. For a missing value, the place where it belongs. */
  pointer: Pointer;
  /** The JSON Schema keyword that failed, or one of ours such as `folder` or `hosts`. */
  keyword: string;
  message: string;
  params?: JsonObject;
}

export interface RefusalDetails {
  fields?: FieldError[];
  retryAfterSeconds?: number;
  /** Facts that the caller needs to try again, such as the ceiling that would be enough. */
  data?: JsonObject;
}

export interface RefusalBody {
  error: { code: RefusalCode; message: string } & RefusalDetails;
}

/** A "no" that is safe to show to the caller. Any other error stays in the log. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly details: RefusalDetails = {},
  ) {
    super(message);
  }

  static fromBody({ error: { code, message, ...details } }: RefusalBody): Refusal {
    return new Refusal(code, message, details);
  }

  get status(): number {
    return refusalStatus[this.code];
  }

  get body(): RefusalBody {
    return { error: { code: this.code, message: this.message, ...this.details } };
  }

  /** As an MCP tool's error, which a model reads. */
  get asToolResult(): { isError: true; content: [{ type: 'text'; text: string }] } {
    return { isError: true, content: [{ type: 'text', text: JSON.stringify(this.body) }] };
  }
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
