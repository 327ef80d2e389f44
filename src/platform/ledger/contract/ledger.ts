import type { JsonObject } from '../../contract/json.ts';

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

export interface LedgerVerdict {
  intact: boolean;
  /** How many entries, and signatures among them, were found sound. */
  entries: number;
  signatures: number;
  head: LedgerHead;
  /** The first thing that is wrong. */
  fault?: { seq: number; code: LedgerFault; problem: string };
}

export type LedgerFault =
  'inserted' | 'removed' | 'edited' | 'other_head' | 'cut_short' | 'end_changed' | 'signature' | 'keys';

export function headText({ seq, hash }: LedgerHead): string {
  return `${seq}:${hash}`;
}

/** Reads `headText`, or a head as JSON. Characters that a head cannot hold, such as quotes or line breaks, are skipped. */
export function parseHead(text: string): LedgerHead | undefined {
  const bare = text.replace(/[^\w:,-]/g, '');
  const [, seq, hash] = /^(?:seq:)?(\d{1,15})(?:,hash)?:([\w-]{43}|)$/.exec(bare) ?? [];
  return seq && (seq === '0') === (hash === '') ? { seq: Number(seq), hash: hash ?? '' } : undefined;
}
