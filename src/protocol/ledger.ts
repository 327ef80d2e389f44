import type { JsonObject } from './json.ts';

/** A grant, decision or use. It holds no secret and nothing that a guest typed. */
export interface LedgerEvent {
  /** `noun.verb`, such as `link.closed`. */
  event: string;
  /** `owner`, `service`, or the name of whoever asked. */
  actor: string;
  subject: string;
  facts?: JsonObject;
}

export interface LedgerEntry extends LedgerEvent {
  /** Counts from 1, with no gaps. */
  seq: number;
  /** Unix milliseconds. */
  at: number;
}

/** The ledger's last entry. Kept elsewhere, it shows later that nothing up to there has changed. */
export interface LedgerHead {
  seq: number;
  hash: string;
}
