import pLimit from 'p-limit';
import type { Store } from '../../../platform/store/store.ts';
import { giveWay } from '../../../platform/system/slices.ts';
import type { LongText } from '../../../platform/system/stringify-in-steps.ts';
import type { LinkRow } from '../links/link-table.ts';
import { COUNT_IN_TOTAL } from './run-table.ts';

/** Other links' runs share each step's commit. Deleted bytes are overwritten, so a step also takes that much disk. */
const ROWS_A_STEP = 500;
const BYTES_A_STEP = 2 ** 20;
/** Room is made for many results at a time. */
const TRIMMED_SHARE = 0.99;

export interface NewResult {
  run: number;
  link: number;
  /** Nobody was waiting when the run ended, so its guest has yet to fetch this. */
  awaitsGuest: boolean;
  guestJson: LongText;
  ownerDetail: string | undefined;
}

export interface StoredResult {
  awaitsGuest: boolean;
  /** Of what the guest gets. */
  bytes: number;
  /** Resolves to nothing if the result is removed meanwhile. */
  read(): Promise<LongText | undefined>;
}

/** Changes go through the store's queue. */
export interface ResultTable {
  /** Saves all but the first part of a large result, each in a commit of its own. It must come before `keep`. */
  saveParts(run: number, guestJson: LongText): Promise<void>;
  removeParts(run: number): Promise<void>;
  keep(result: NewResult): Promise<void>;
  find(run: number): StoredResult | undefined;
  markDelivered(run: number): Promise<void>;
  /** Removes the oldest results, if together they have passed their limit. */
  trim(): Promise<void>;
  purge(link: LinkRow): Promise<void>;
  /** Removes the parts of results that a crash kept from being saved or removed in full. */
  recover(): Promise<void>;
}

type Sized = { run: number; bytes: number };

export function openResultTable({ db, queue }: Store, totalBytes: number): ResultTable {
  const byRun = db.prepare<[number], { awaitsGuest: 0 | 1; bytes: number }>(`
    SELECT awaits_guest AS awaitsGuest, bytes - coalesce(octet_length(owner_detail), 0) AS bytes FROM results WHERE run = ?`);
  const firstPart = db.prepare<[number], string>('SELECT guest_json FROM results WHERE run = ?').pluck();
  const laterPart = db.prepare<number[], string>('SELECT text FROM result_parts WHERE run = ? AND part = ?').pluck();
  const partsOf = db.prepare<[number], number>('SELECT part FROM result_parts WHERE run = ?').pluck();
  const oldest = db.prepare<[], Sized>('SELECT run, bytes FROM results ORDER BY run');
  const ofLink = db.prepare<[number], Sized>('SELECT run, bytes FROM results WHERE link = ?');
  const strays = db.prepare('SELECT DISTINCT run FROM result_parts WHERE run NOT IN (SELECT run FROM results)').pluck();
  let stored = db.prepare("SELECT amount FROM totals WHERE name = 'result_bytes'").pluck().get() as number;
  // Two steps at once could both remove a result, and count it twice.
  const alone = pLimit(1);

  async function count(bytes: number, saved: Promise<void>): Promise<void> {
    queue.addSum(COUNT_IN_TOTAL, 'result_bytes', [bytes], 'result_bytes');
    await saved;
    stored += bytes;
  }

  async function removeParts(run: number): Promise<void> {
    for (const part of partsOf.all(run))
      await queue.add('DELETE FROM result_parts WHERE run = ? AND part = ?', run, part);
  }

  /** Resolves to whether it found any. */
  async function removeSome(candidates: Iterable<Sized>, enoughBytes: number): Promise<boolean> {
    const some: Sized[] = [];
    let left = Math.min(enoughBytes, BYTES_A_STEP);
    for (const result of candidates) {
      left -= result.bytes;
      if (some.push(result) === ROWS_A_STEP || left <= 0) break;
    }
    await Promise.all(some.map(({ run, bytes }) => count(-bytes, queue.add('DELETE FROM results WHERE run = ?', run))));
    for (const { run } of some) await removeParts(run);
    return some.length > 0;
  }

  async function read(run: number, bytes: number): Promise<LongText | undefined> {
    const parts: string[] = [];
    for (let part = firstPart.get(run); part !== undefined; part = laterPart.get(run, parts.length)) {
      if (parts.push(part) > 1) await giveWay();
    }
    // A result's row is removed before its parts are.
    return byRun.get(run) && { parts, bytes };
  }

  return {
    async saveParts(run, { parts }) {
      for (let part = 1; part < parts.length; part++) {
        await queue.add('INSERT OR REPLACE INTO result_parts VALUES (?, ?, ?)', run, part, parts[part]);
      }
    },
    removeParts,
    keep({ run, link, awaitsGuest, guestJson, ownerDetail = null }) {
      const bytes = guestJson.bytes + Buffer.byteLength(ownerDetail ?? '');
      const row = [run, link, awaitsGuest ? 1 : 0, bytes, ownerDetail, guestJson.parts[0]];
      return count(bytes, queue.add('INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)', ...row));
    },
    find(run) {
      const row = byRun.get(run);
      return row && { awaitsGuest: row.awaitsGuest === 1, bytes: row.bytes, read: () => read(run, row.bytes) };
    },
    markDelivered: (run) => queue.add('UPDATE results SET awaits_guest = 0 WHERE run = ?', run),
    async trim() {
      if (stored <= totalBytes) return;
      const excess = (): number => stored - TRIMMED_SHARE * totalBytes;
      while (await alone(() => excess() > 0 && removeSome(oldest.iterate(), excess())));
    },
    async purge(link) {
      await queue.settled();
      while (await alone(() => removeSome(ofLink.iterate(link.seq), BYTES_A_STEP)));
    },
    async recover() {
      for (const run of strays.all()) await removeParts(run as number);
    },
  };
}
