import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../contract/errors.ts';
import type { Store } from '../store/store.ts';
import type { Sign } from '../system/keys.ts';
import type { LedgerFault, LedgerHead, LedgerVerdict } from './contract/ledger.ts';
import type { Ledger } from './ledger.ts';
import { chainHash, type EntryCheck, emptyHead } from './ledger.ts';

interface Parts {
  store: Store;
  ledger: Ledger;
  sign: Sign;
}

export interface VerifyOptions {
  check: EntryCheck;
  /** A head that was exported earlier. */
  against?: LedgerHead;
  signal?: AbortSignal;
}

type Row = [seq: number, json: string, hash: string];

/** The service answers other requests between batches. */
const BATCH = 500;

/** Checks the ledger as it stands at the call, holding one batch of it at a time. */
export async function verifyLedger(
  { store, ledger, sign }: Parts,
  { check, against = emptyHead, signal }: VerifyOptions,
): Promise<LedgerVerdict> {
  const [head, isSealed, lastSeq] = [ledger.head(), ledger.isSealed(), ledger.lastSeq()];
  const batchAfter = store.db
    .prepare<[number, number], Row>(
      `SELECT seq, entry, hash FROM ledger WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ${BATCH}`,
    )
    .raw();
  let [entries, signatures, earlierHash] = [0, 0, emptyHead.hash];
  const broken = (seq: number, code: LedgerFault, problem: string): LedgerVerdict => ({
    intact: false,
    entries,
    signatures,
    head,
    fault: { seq, code, problem },
  });

  function chainFault([seq, json, hash]: Row): LedgerVerdict | undefined {
    if (seq <= entries) return broken(seq, 'inserted', 'It was put in before the first entry.');
    if (seq > entries + 1) return broken(entries + 1, 'removed', 'It has been removed.');
    if (hash !== chainHash(sign, earlierHash, json)) {
      return broken(seq, 'edited', 'It was edited or moved, or entries just before it were removed.');
    }
    if (seq !== against.seq || hash === against.hash) return undefined;
    return broken(
      seq,
      'other_head',
      'It is not the exported head: the ledger was rewritten, or the head is of another ledger.',
    );
  }

  /** A batch's signatures are checked side by side. The findings stay in the order of their entries. */
  function findingsIn(batch: Row[]): Promise<LedgerVerdict | undefined>[] {
    const findings: Promise<LedgerVerdict | undefined>[] = [];
    for (const row of batch) {
      const [seq, json, hash] = row;
      const fault = chainFault(row);
      if (fault) return [...findings, Promise.resolve(fault)];
      try {
        const checking = check.read(JSON.parse(json));
        if (checking) {
          const soundBefore = { entries, signatures: signatures++ };
          findings.push(
            checking.then(
              () => undefined,
              (error) => ({ ...broken(seq, 'signature', messageOf(error)), ...soundBefore }),
            ),
          );
        }
      } catch (error) {
        return [...findings, Promise.resolve(broken(seq, 'signature', messageOf(error)))];
      }
      [entries, earlierHash] = [seq, hash];
    }
    return findings;
  }

  for (let after = Number.NEGATIVE_INFINITY; entries < lastSeq; after = entries) {
    signal?.throwIfAborted();
    const batch = batchAfter.all(after, lastSeq);
    if (batch.length === 0) break;
    const first = (await Promise.all(findingsIn(batch))).find(Boolean);
    if (first) return first;
    await nextTurn();
  }

  if (entries < Math.max(head.seq, against.seq))
    return broken(entries + 1, 'cut_short', 'It has been removed, with all after it.');
  if (!isSealed || head.hash !== earlierHash)
    return broken(entries, 'end_changed', "The record of the ledger's end was changed.");
  try {
    check.finish();
  } catch (error) {
    return broken(entries, 'keys', messageOf(error));
  }
  return { intact: true, entries, signatures, head };
}
