import type { CeilingName } from '../../../platform/contract/limits.ts';
import type { Store } from '../../../platform/store/store.ts';
import { giveWay } from '../../../platform/system/slices.ts';
import type { LifetimeCeilings } from '../ceilings.ts';
import type { RunErrorCode, RunState } from '../contract/runs.ts';
import type { LinkRow, LinkTable } from '../links/link-table.ts';
import type { Ending } from './endings.ts';
import { RunIndex } from './run-index.ts';

const HOUR = 3_600_000;
const IDS_A_STEP = 2000;

export interface NewRun {
  id: string;
  link: LinkRow;
  inputFingerprint: string;
  secondCeiling: CeilingName | undefined;
  state: 'queued' | 'running';
}

/** A run's row, and what was charged for it. */
export interface ChargedRun {
  seq: number;
  link: Pick<LinkRow, 'id' | 'seq'>;
  secondCeiling: CeilingName | undefined;
}

export interface EndedRun {
  id: string;
  seq: number;
  inputFingerprint: string;
  state: RunState;
  refunded: 0 | 1;
  errorCode: RunErrorCode | null;
}

/** Changes go through the store's queue, each in one commit with the counts that it changes. */
export interface RunTable {
  /** Reads the ids of a link's runs, unless they have been read. `find` and `insert` need that. */
  load(link: LinkRow): Promise<void>;
  /** Frees the ids of a link that has ended. */
  unload(link: LinkRow): void;
  find(link: LinkRow, id: string): EndedRun | undefined;
  unfinished(): (ChargedRun & { state: 'queued' | 'running' })[];
  /** When the link's run of this number was admitted. */
  admittedAt(link: LinkRow, number: number): number | undefined;
  /** Charges the link and the ceilings at once. If the charge cannot be saved, it is taken back. */
  insert(run: NewRun): ChargedRun & { saved: Promise<void> };
  markRunning(run: ChargedRun): Promise<void>;
  /** Refunds too, where the ending says so, once that is saved. Call it again only if it failed. */
  end(run: ChargedRun, ending: Ending): Promise<void>;
}

const INSERT = `
  INSERT INTO runs (seq, id, link, number, input_fingerprint, second_ceiling, state, created_at, started_at)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`;
const MARK_RUNNING = "UPDATE runs SET state = 'running', started_at = ? WHERE seq = ?";
const END = 'UPDATE runs SET state = ?, refunded = ?, error_code = ?, ended_at = ? WHERE seq = ?';
const COUNT_IN_LINK = `
  UPDATE links SET runs_used = runs_used + ?, runs_admitted = (SELECT max(number) FROM runs WHERE link = links.seq)
  WHERE seq = ?`;
export const COUNT_IN_TOTAL = 'UPDATE totals SET amount = amount + ? WHERE name = ?';
const COUNT_IN_HOUR = `
  INSERT INTO usage (succeeded, other, link, hour, last_ended_at) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
    succeeded = succeeded + excluded.succeeded, other = other + excluded.other, last_ended_at = excluded.last_ended_at`;

interface Loaded {
  index: RunIndex;
  ready: Promise<void>;
  /** Runs with a higher number are still on their way to the disk. */
  savedUpTo: number;
}

export function openRunTable(
  { db, queue }: Store,
  links: Pick<LinkTable, 'count'>,
  ceilings: Pick<LifetimeCeilings, 'count'>,
): RunTable {
  const byNumber = db.prepare<[number, number], EndedRun & { createdAt: number }>(`
    SELECT id, seq, input_fingerprint AS inputFingerprint, state, refunded, error_code AS errorCode, created_at AS createdAt
    FROM runs WHERE link = ? AND number = ?`);
  const idsAfter = db
    .prepare<[number, number], [string, number]>(
      `SELECT id, number FROM runs WHERE link = ? AND number > ? ORDER BY number LIMIT ${IDS_A_STEP}`,
    )
    .raw();
  const unfinished = db
    .prepare<[], [number, 'queued' | 'running', CeilingName | null, string, number]>(`
      SELECT runs.seq, runs.state, second_ceiling, links.id, link
      FROM runs INDEXED BY live_runs JOIN links ON links.seq = link WHERE ended_at IS NULL`)
    .raw();
  let lastSeq = db.prepare<[], number | null>('SELECT max(seq) FROM runs').pluck().get() ?? 0;
  const loaded = new Map<number, Loaded>();
  const loadedFor = (link: LinkRow): Loaded => loaded.get(link.seq) as Loaded;

  async function fill(index: RunIndex, link: LinkRow): Promise<void> {
    if (link.runsAdmitted === 0) return;
    await queue.settled();
    for (let after: number | undefined = 0; after !== undefined; await giveWay()) {
      const rows: [string, number][] = idsAfter.all(link.seq, after);
      for (const [id, number] of rows) index.add(id, number);
      after = rows[IDS_A_STEP - 1]?.[1];
    }
  }

  function countInMemory({ link, secondCeiling }: ChargedRun, used: number, admitted = 0): void {
    links.count(link.id, used, admitted);
    ceilings.count(secondCeiling, used);
  }

  function countOnDisk({ link, secondCeiling }: ChargedRun, used: number): void {
    queue.addSum(COUNT_IN_LINK, link.seq, [used], link.seq);
    queue.addSum(COUNT_IN_TOTAL, 'execution', [used], 'execution');
    if (secondCeiling) queue.addSum(COUNT_IN_TOTAL, secondCeiling, [used], secondCeiling);
  }

  return {
    load(link) {
      if (!loaded.has(link.seq)) {
        const index = new RunIndex(link.runsAdmitted);
        const ready = fill(index, link);
        ready.catch(() => loaded.delete(link.seq));
        loaded.set(link.seq, { index, ready, savedUpTo: link.runsAdmitted });
      }
      return loadedFor(link).ready;
    },
    unload: (link) =>
      void loaded.get(link.seq)?.ready.then(
        () => loaded.delete(link.seq),
        () => {},
      ),
    find: (link, id) =>
      loadedFor(link)
        .index.candidates(id)
        .map((number) => byNumber.get(link.seq, number))
        .find((run) => run?.id === id),
    unfinished: () =>
      unfinished.all().map(([seq, state, second, id, linkSeq]) => ({
        ...{ seq, state, secondCeiling: second ?? undefined },
        link: { id, seq: linkSeq },
      })),
    admittedAt: (link, number) =>
      number > loadedFor(link).savedUpTo ? Date.now() : byNumber.get(link.seq, number)?.createdAt,
    insert({ id, link, inputFingerprint, secondCeiling, state }) {
      const [ofLink, number, now] = [loadedFor(link), link.runsAdmitted + 1, Date.now()];
      const [seq, startedAt] = [++lastSeq, state === 'running' ? now : null];
      const row = [seq, id, link.seq, number, inputFingerprint, secondCeiling ?? null, state, now, startedAt];
      const run = { seq, link, secondCeiling, saved: queue.add(INSERT, ...row) };
      ofLink.index.add(id, number);
      countOnDisk(run, 1);
      countInMemory(run, 1, 1);
      run.saved.then(
        () => {
          ofLink.savedUpTo = number;
        },
        () => {
          ofLink.savedUpTo = number;
          countInMemory(run, -1);
        },
      );
      return run;
    },
    markRunning: ({ seq }) => queue.add(MARK_RUNNING, Date.now(), seq),
    async end(run, { state, refunded, error }) {
      const [now, link] = [Date.now(), run.link.seq];
      const hour = now - (now % HOUR);
      queue.addSum(COUNT_IN_HOUR, `${link} ${hour}`, state === 'succeeded' ? [1, 0] : [0, 1], link, hour, now);
      if (refunded) {
        // Counts that memory first read after this commit would already have the refund.
        countInMemory(run, 0);
        countOnDisk(run, -1);
      }
      await queue.add(END, state, refunded ? 1 : 0, error?.code ?? null, now, run.seq);
      if (refunded) countInMemory(run, -1);
    },
  };
}
