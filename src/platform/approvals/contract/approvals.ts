import type { Json, JsonObject } from '../../contract/json.ts';

/**
 * `running`: approved, and being carried out. `failed`: approved, but not carried out in full.
 * `unanswered`: time ran out, which is neither a yes nor a no. `withdrawn`: the asker stopped waiting.
 */
export type ApprovalState = 'pending' | 'running' | 'approved' | 'failed' | 'denied' | 'unanswered' | 'withdrawn';

/** Who asks: an agent, or the guests of one link. */
export interface Asker {
  id: string;
  name: string;
}

/** A request that waits for the owner, or did. Times are Unix milliseconds. */
export interface Approval<Action extends JsonObject = JsonObject> {
  id: string;
  kind: string;
  /** The action in an English sentence. */
  title: string;
  asker: Asker;
  /** Exactly what is allowed by approving. Each entry is shown to the owner. */
  action: Action;
  /** The asker's own words, which nobody has checked. */
  words?: string;
  /** Entries of the action that the owner may tighten: lower a number, turn off a switch, shorten a list. */
  narrowable: string[];
  /** Covers all that is shown. Approving must name it. */
  digest: string;
  state: ApprovalState;
  /** What approving made, such as a link's id. */
  outcome?: Json;
  /** Why it failed, in English. */
  failure?: string;
  /** Whether the approval has been used. */
  spent: boolean;
  createdAt: number;
  /** While pending, the time to answer. Once approved, the time to use it. */
  expiresAt: number;
  decidedAt?: number;
}

export interface Decision {
  digest: string;
  /** Tighter values for entries that are narrowable. */
  narrow?: JsonObject;
}
