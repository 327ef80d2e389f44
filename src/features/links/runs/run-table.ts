import type { CeilingName } from '../../../platform/contract/limits.ts';
import type { Store } from '../../../platform/store/store.ts';
import type { RunErrorCode, RunState } from '../contract/runs.ts';
import type { LinkRow, LinkTable } from '../links/link-table.ts';
import type { Ending } from './endings.ts';

export interface NewRun {
  id: string;
  link: LinkRow;
  inputFingerprint: string;
  secondCeiling: CeilingName | undefined;
  state: 'queued' | 'running';
}

export interface EndedRun {
  seq: number;
  link: number;
  inputFingerprint: string;
  state: RunState;
  refunded: 0 | 1;
  errorCode: RunErrorCode | null;
  /** Null once purged. */
  guestJson: string | null;
  awaitsGuest: 0 | 1 | null;
}

/** Changes must be made inside `store.write`. */
export interface RunTable {
  find(id: string): EndedRun | undefined;
  unfinished(): { seq: number; state: 'queued' | 'running' }[];
  /** When the link's run of this number was admitted. */
  admittedAt(link: LinkRow, number: number): number | undefined;
  /** Charges the link and the ceilings too. Returns the run's `seq`. */
  insert(run: NewRun): number;
  markRunning(seq: number): void;
  /** Refunds too, where the ending says so. A run ends once. */
  end(seq: number, ending: Ending): void;
}

export function openRunTable({ db }: Store, links: Pick<LinkTable, 'noteCharge' | 'forget'>): RunTable {
  const byId = db.prepare<[string], EndedRun>(`
    SELECT seq, runs.link, input_fingerprint AS inputFingerprint, state, refunded, error_code AS errorCode,
      guest_json AS guestJson, awaits_guest AS awaitsGuest
    FROM runs LEFT JOIN results ON run = seq WHERE id = ?`);
  const unfinished = db.prepare('SELECT seq, state FROM runs INDEXED BY live_runs WHERE ended_at IS NULL');
  const admittedAt = db
    .prepare<[number, number], number>('SELECT created_at FROM runs WHERE link = ? AND number = ?')
    .pluck();
  const insert = db.prepare(`
    INSERT INTO runs (id, link, number, input_fingerprint, second_ceiling, state, created_at, started_at)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?)`);
  const linkOf = db.prepare('SELECT links.id FROM runs JOIN links ON links.seq = link WHERE runs.seq = ?').pluck();
  const markRunning = db.prepare("UPDATE runs SET state = 'running', started_at = ? WHERE seq = ?");
  const end = db.prepare(
    'UPDATE runs SET state = ?, refunded = ?, error_code = ?, ended_at = ? WHERE seq = ? AND ended_at IS NULL',
  );

  return {
    find: (id) => byId.get(id),
    unfinished: () => unfinished.all() as ReturnType<RunTable['unfinished']>,
    admittedAt: (link, number) => admittedAt.get(link.seq, number),
    insert({ id, link, inputFingerprint, secondCeiling = null, state }) {
      const now = Date.now();
      const startedAt = state === 'running' ? now : null;
      const number = link.runsAdmitted + 1;
      const { lastInsertRowid } = insert.run(
        id,
        link.seq,
        number,
        inputFingerprint,
        secondCeiling,
        state,
        now,
        startedAt,
      );
      links.noteCharge(link.id);
      return lastInsertRowid as number;
    },
    markRunning: (seq) => void markRunning.run(Date.now(), seq),
    end(seq, { state, refunded, error }) {
      end.run(state, refunded ? 1 : 0, error?.code ?? null, Date.now(), seq);
      if (refunded) links.forget(linkOf.get(seq) as string);
    },
  };
}
