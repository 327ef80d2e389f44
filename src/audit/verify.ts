import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Core } from '../core/core.ts';
import { chainHash, type EntryCheck, emptyHead } from '../core/ledger.ts';
import { messageOf } from '../protocol/errors.ts';
import type { LedgerFault, LedgerHead, LedgerVerdict } from '../protocol/ledger.ts';

export interface VerifyOptions {
  check: EntryCheck;
  /** A head that was exported earlier. */
  against?: LedgerHead;
  signal?: AbortSignal;
}

/** The service answers other requests between batches. */
const BATCH = 500;

/** Checks the ledger as it stands at the call, holding one batch of it at a time. */
export async function verifyLedger(
  { store, ledger, sign }: Pick<Core, 'store' | 'ledger' | 'sign'>,
  { check, against = emptyHead, signal }: VerifyOptions,
): Promise<LedgerVerdict> {
  const [head, isSealed, lastSeq] = [ledger.head(), ledger.isSealed(), ledger.lastSeq()];
  const batchAfter = store.db
    .prepare<[number, number], [seq: number, json: string, hash: string]>(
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

  for (let after = Number.NEGATIVE_INFINITY; entries < lastSeq; after = entries) {
    signal?.throwIfAborted();
    const batch = batchAfter.all(after, lastSeq);
    if (batch.length === 0) break;
    for (const [seq, json, hash] of batch) {
      if (seq <= entries) return broken(seq, 'inserted', 'It was put in before the first entry.');
      if (seq > entries + 1) return broken(entries + 1, 'removed', 'It has been removed.');
      if (hash !== chainHash(sign, earlierHash, json)) {
        return broken(seq, 'edited', 'It was edited or moved, or entries just before it were removed.');
      }
      if (seq === against.seq && hash !== against.hash) {
        return broken(
          seq,
          'other_head',
          'It is not the exported head: the ledger was rewritten, or the head is of another ledger.',
        );
      }
      try {
        const checking = check.read(JSON.parse(json));
        if (checking) await checking.then(() => signatures++);
      } catch (error) {
        return broken(seq, 'signature', messageOf(error));
      }
      [entries, earlierHash] = [seq, hash];
    }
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
