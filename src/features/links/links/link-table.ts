import { LRUCache } from 'lru-cache';
import type { Store } from '../../../platform/store/store.ts';
import type { InputRules } from '../contract/inputs.ts';

export interface LinkRow {
  seq: number;
  id: string;
  toolId: string;
  holder: string | null;
  title: string;
  description: string;
  localOnly: 0 | 1;
  /** The owner agreed to share this tool although it is not read-only. */
  confirmed: 0 | 1;
  state: 'open' | 'paused' | 'closed';
  tokenEpoch: number;
  inputsRevision: number;
  runsLimit: number;
  runsUsed: number;
  /** Refunded runs too. It numbers the link's runs. */
  runsAdmitted: number;
  ratePerMinute: number;
  parallel: number;
  askEachRun: 0 | 1;
  createdAt: number;
  expiresAt: number;
  /** It was seen to have ended, which holds even if the clock is set back. */
  purged: 0 | 1;
}

export type NewLinkRow = Omit<
  LinkRow,
  'seq' | 'state' | 'tokenEpoch' | 'inputsRevision' | 'runsUsed' | 'runsAdmitted' | 'purged'
> & {
  /** The agent whose request made the link. */
  askedBy: string | null;
};

export interface LinkPage {
  show: 'open' | 'ended' | 'all';
  /** A link's `seq`. */
  before?: number;
  limit?: number;
}

/** Changes must be made inside `store.write`. */
export interface LinkTable {
  find(id: string): LinkRow | undefined;
  /**
   * Changes a link's counts in memory, where its limits are judged. The caller queues the same change for the disk. No
   * write is needed round this.
   */
  count(id: string, used: number, admitted: number): void;
  page(page: LinkPage): LinkRow[];
  countOpen(): number;
  askedBy(agentId: string): LinkRow[];
  rulesOf(link: LinkRow): InputRules;
  /** Each different pair of tool and rules among the links that have not ended, the newest last. */
  openRules(): (Pick<LinkRow, 'toolId' | 'confirmed'> & { rules: InputRules })[];
  insert(link: NewLinkRow, rules: InputRules): void;
  update(link: LinkRow): void;
  saveRules(link: LinkRow, rules: InputRules): void;
  /** Closed or expired, with results yet to be purged. */
  dueForPurge(): LinkRow[];
  markPurged(link: LinkRow): void;
  /** Whether a public link can still run, or owes a guest a result. */
  anyNeedsAddress(lingerMilliseconds: number): boolean;
}

const ROWS_KEPT = 10_000;
const SELECT = `
  SELECT seq, id, tool_id AS toolId, holder, title, description, local_only AS localOnly, confirmed, state,
    token_epoch AS tokenEpoch, inputs_revision AS inputsRevision, runs_limit AS runsLimit, runs_used AS runsUsed,
    runs_admitted AS runsAdmitted, rate_per_minute AS ratePerMinute, parallel, ask_each_run AS askEachRun,
    created_at AS createdAt, expires_at AS expiresAt, purged
  FROM links`;

export function openLinkTable(store: Store): LinkTable {
  const { db } = store;
  // A run reads its link at every step. A row that is kept is replaced, never changed.
  const kept = new LRUCache<string, LinkRow>({ max: ROWS_KEPT });
  store.onUndo(() => kept.clear());
  // The disk lags behind these, so they are never dropped.
  const counts = new Map<number, Pick<LinkRow, 'runsUsed' | 'runsAdmitted'>>();
  const counted = (row: LinkRow): LinkRow => Object.assign(row, counts.get(row.seq));
  const byId = db.prepare<unknown[], LinkRow>(`${SELECT} WHERE id = ?`);
  const page = db.prepare<unknown[], LinkRow>(
    `${SELECT} WHERE seq < :before AND (:show = 'all' OR (ends_at > :now AND NOT purged) = (:show = 'open')) ORDER BY seq DESC LIMIT :limit`,
  );
  const open = db.prepare<[number], number>('SELECT count(*) FROM links WHERE NOT purged AND ends_at > ?').pluck();
  const askedBy = db.prepare<unknown[], LinkRow>(`${SELECT} WHERE asked_by = ? ORDER BY seq DESC`);
  const due = db.prepare<unknown[], LinkRow>(`${SELECT} WHERE NOT purged AND ends_at <= ? LIMIT 100`);
  const rules = db.prepare<[number], string>('SELECT rules FROM link_inputs WHERE link = ?').pluck();
  const openRules = db.prepare<[number], { toolId: string; confirmed: 0 | 1; rules: string }>(`
    SELECT tool_id AS toolId, confirmed, rules FROM links JOIN link_inputs ON link = seq
    WHERE NOT purged AND ends_at > ? GROUP BY 1, 2, 3 ORDER BY max(seq)`);
  const saveRules = db.prepare('INSERT OR REPLACE INTO link_inputs VALUES (?, ?)');
  const insert = db.prepare(`
    INSERT INTO links (id, tool_id, holder, asked_by, title, description, local_only, confirmed, runs_limit, rate_per_minute, parallel, ask_each_run, created_at, expires_at)
    VALUES (:id, :toolId, :holder, :askedBy, :title, :description, :localOnly, :confirmed, :runsLimit, :ratePerMinute, :parallel, :askEachRun, :createdAt, :expiresAt)`);
  const update = db.prepare(`
    UPDATE links SET title = :title, description = :description, confirmed = :confirmed, state = :state,
      token_epoch = :tokenEpoch, inputs_revision = :inputsRevision, runs_limit = :runsLimit,
      rate_per_minute = :ratePerMinute, parallel = :parallel, ask_each_run = :askEachRun,
      expires_at = :expiresAt, purged = 0
    WHERE seq = :seq`);
  const markPurged = db.prepare('UPDATE links SET purged = 1 WHERE seq = ? AND ends_at <= ?');
  const needsAddress = db.prepare(`
    SELECT 1 FROM links INDEXED BY public_links_by_end WHERE NOT purged AND ends_at > :now AND NOT local_only AND (
      runs_used < runs_limit
      OR EXISTS (SELECT 1 FROM runs INDEXED BY live_runs WHERE link = links.seq AND ended_at IS NULL)
      OR EXISTS (SELECT 1 FROM results WHERE link = links.seq AND awaits_guest = 1)
      OR EXISTS (SELECT 1 FROM usage WHERE link = links.seq AND last_ended_at > :now - :linger)
    ) LIMIT 1`);

  function find(id: string): LinkRow | undefined {
    const known = kept.get(id);
    if (known) return known;
    const row = byId.get(id);
    if (row) kept.set(id, counted(row));
    return row;
  }

  return {
    find,
    count(id, used, admitted) {
      const row = find(id) as LinkRow;
      counts.set(row.seq, { runsUsed: row.runsUsed + used, runsAdmitted: row.runsAdmitted + admitted });
      kept.set(id, counted({ ...row }));
    },
    page: ({ show, before = Number.MAX_SAFE_INTEGER, limit = -1 }) =>
      page.all({ show, before, limit, now: Date.now() }).map(counted),
    countOpen: () => open.get(Date.now()) as number,
    askedBy: (agentId) => askedBy.all(agentId).map(counted),
    rulesOf: (link) => JSON.parse(rules.get(link.seq) as string),
    openRules: () => openRules.all(Date.now()).map((row) => ({ ...row, rules: JSON.parse(row.rules) })),
    insert: (link, given) => void saveRules.run(insert.run(link).lastInsertRowid, JSON.stringify(given)),
    update(link) {
      kept.delete(link.id);
      update.run(link);
    },
    saveRules: (link, given) => void saveRules.run(link.seq, JSON.stringify(given)),
    dueForPurge: () => due.all(Date.now()).map(counted),
    markPurged(link) {
      kept.delete(link.id);
      markPurged.run(link.seq, Date.now());
    },
    anyNeedsAddress: (linger) => needsAddress.get({ now: Date.now(), linger }) !== undefined,
  };
}
