import type { Changes } from '../changes.ts';
import type { Migration } from '../store/migrations.ts';
import type { Store } from '../store/store.ts';
import type { Sign } from '../system/keys.ts';
import type { LedgerEntry, LedgerEvent, LedgerHead } from './contract/ledger.ts';

export const ledgerMigrations: Migration[] = [
  {
    inFormat1: true,
    sql: `
      CREATE TABLE ledger (seq INTEGER PRIMARY KEY, entry TEXT NOT NULL, hash TEXT NOT NULL) STRICT;
      -- Apart from the entries, so that removing the last of them shows too.
      CREATE TABLE ledger_head (only INTEGER PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL, seal TEXT NOT NULL) STRICT;`,
  },
];

export const emptyHead: LedgerHead = { seq: 0, hash: '' };

/** Keyed, so that the database alone is not enough to rewrite the chain. */
export function chainHash(sign: Sign, earlierHash: string, entryJson: string): string {
  return sign('ledger-entry', `${earlierHash}\n${entryJson}`);
}

export function sealOf(sign: Sign, { seq, hash }: LedgerHead): string {
  return sign('ledger-head', `${seq} ${hash}`);
}

/** What else must hold of the entries, beside the chain. Each method throws what is wrong. */
export interface EntryCheck {
  /** Returns a promise only for an entry that holds a signature. */
  read(entry: LedgerEntry): Promise<unknown> | undefined;
  finish(): void;
}

export interface Ledger {
  /** Call inside the `store.write` that makes the change, so that both are saved or neither is. */
  record(event: LedgerEvent): void;
  head(): LedgerHead;
  /** Whether the head is as we wrote it. */
  isSealed(): boolean;
  /** Of the last entry that is there, whatever the head says. */
  lastSeq(): number;
}

export function openLedger({ db }: Store, changes: Changes, sign: Sign): Ledger {
  const readHead = db.prepare<[], LedgerHead>('SELECT seq, hash FROM ledger_head');
  const readSeal = db.prepare<[], string>('SELECT seal FROM ledger_head').pluck();
  const readLastSeq = db.prepare<[], number | null>('SELECT max(seq) FROM ledger').pluck();
  const saveHead = db.prepare('INSERT OR REPLACE INTO ledger_head VALUES (1, ?, ?, ?)');
  const append = db.prepare('INSERT INTO ledger VALUES (?, ?, ?)');
  const head = (): LedgerHead => readHead.get() ?? emptyHead;
  const lastSeq = (): number => readLastSeq.get() ?? 0;
  function isSealed(): boolean {
    const seal = readSeal.get();
    return seal === undefined ? lastSeq() === 0 : seal === sealOf(sign, head());
  }
  return {
    head,
    isSealed,
    lastSeq,
    record(event) {
      // Going on from a forged head would seal it. The chain is left broken there instead.
      const earlier = isSealed() ? head() : { seq: 0, hash: 'unsealed' };
      const entry: LedgerEntry = { seq: Math.max(earlier.seq, lastSeq()) + 1, at: Date.now(), ...event };
      const json = JSON.stringify(entry);
      const next = { seq: entry.seq, hash: chainHash(sign, earlier.hash, json) };
      append.run(next.seq, json, next.hash);
      saveHead.run(next.seq, next.hash, sealOf(sign, next));
      changes.emit('ledger');
    },
  };
}
