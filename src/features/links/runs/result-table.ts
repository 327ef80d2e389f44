import type { Store } from '../../../platform/store/store.ts';
import type { LinkRow } from '../links/link-table.ts';

/** Deleting in steps keeps other links answering meanwhile. Deleted bytes are overwritten, so a step also takes that much disk. */
const ROWS_A_STEP = 2000;
const BYTES_A_STEP = 2 ** 20;

export interface NewResult {
  run: number;
  link: number;
  /** Nobody was waiting when the run ended, so its guest has yet to fetch this. */
  awaitsGuest: boolean;
  guestJson: string;
  ownerDetail: string | undefined;
}

/** Changes must be made inside `store.write`. */
export interface ResultTable {
  /** Removes the oldest results, if that is what it takes to stay within the total. */
  keep(result: NewResult): void;
  markDelivered(run: number): void;
  /** Returns whether any may be left. */
  purgeSome(link: LinkRow): boolean;
}

export function openResultTable({ db }: Store, totalBytes: number): ResultTable {
  const insert = db.prepare('INSERT INTO results VALUES (?, ?, ?, ?, ?, ?)');
  const stored = db.prepare<[], number>("SELECT amount FROM totals WHERE name = 'result_bytes'").pluck();
  const removeOldest = db.prepare('DELETE FROM results WHERE run = (SELECT min(run) FROM results)');
  const markDelivered = db.prepare('UPDATE results SET awaits_guest = 0 WHERE run = ?');
  const someOf = db.prepare<[number], { run: number; bytes: number }>('SELECT run, bytes FROM results WHERE link = ?');
  const remove = db.prepare('DELETE FROM results WHERE run = ?');

  return {
    keep({ run, link, awaitsGuest, guestJson, ownerDetail }) {
      const bytes = Buffer.byteLength(guestJson) + Buffer.byteLength(ownerDetail ?? '');
      while ((stored.get() as number) + bytes > totalBytes && removeOldest.run().changes > 0);
      insert.run(run, link, awaitsGuest ? 1 : 0, bytes, ownerDetail ?? null, guestJson);
    },
    markDelivered: (run) => void markDelivered.run(run),
    purgeSome(link) {
      const runs: number[] = [];
      let total = 0;
      for (const { run, bytes } of someOf.iterate(link.seq)) {
        total += bytes;
        if (runs.push(run) === ROWS_A_STEP || total >= BYTES_A_STEP) break;
      }
      for (const run of runs) remove.run(run);
      return runs.length === ROWS_A_STEP || total >= BYTES_A_STEP;
    },
  };
}
