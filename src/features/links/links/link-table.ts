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

const SELECT =
  'SELECT seq, id, tool_id, holder, title, description, local_only, confirmed, state, token_epoch, inputs_revision, runs_limit, runs_used, runs_admitted, rate_per_minute, parallel, ask_each_run, created_at, expires_at, purged FROM links';

// Each run reads its link three times, and the driver builds arrays much faster than objects.
function toRow(columns: unknown): LinkRow {
  const [
    seq,
    id,
    toolId,
    holder,
    title,
    description,
    localOnly,
    confirmed,
    state,
    tokenEpoch,
    inputsRevision,
    runsLimit,
    runsUsed,
    runsAdmitted,
    ratePerMinute,
    parallel,
    askEachRun,
    createdAt,
    expiresAt,
    purged,
  ] = columns as unknown[];
  return {
    seq,
    id,
    toolId,
    holder,
    title,
    description,
    localOnly,
    confirmed,
    state,
    tokenEpoch,
    inputsRevision,
    runsLimit,
    runsUsed,
    runsAdmitted,
    ratePerMinute,
    parallel,
    askEachRun,
    createdAt,
    expiresAt,
    purged,
  } as LinkRow;
}

export function openLinkTable({ db }: Store): LinkTable {
  const byId = db.prepare(`${SELECT} WHERE id = ?`).raw();
  const page = db
    .prepare(
      `${SELECT} WHERE seq < :before AND (:show = 'all' OR (ends_at > :now AND NOT purged) = (:show = 'open')) ORDER BY seq DESC LIMIT :limit`,
    )
    .raw();
  const open = db.prepare<[number], number>('SELECT count(*) FROM links WHERE NOT purged AND ends_at > ?').pluck();
  const askedBy = db.prepare(`${SELECT} WHERE asked_by = ? ORDER BY seq DESC`).raw();
  const due = db.prepare(`${SELECT} WHERE NOT purged AND ends_at <= ? LIMIT 100`).raw();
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

  return {
    find(id) {
      const columns = byId.get(id);
      return columns ? toRow(columns) : undefined;
    },
    page: ({ show, before = Number.MAX_SAFE_INTEGER, limit = -1 }) =>
      page.all({ show, before, limit, now: Date.now() }).map(toRow),
    countOpen: () => open.get(Date.now()) as number,
    askedBy: (agentId) => askedBy.all(agentId).map(toRow),
    rulesOf: (link) => JSON.parse(rules.get(link.seq) as string),
    openRules: () => openRules.all(Date.now()).map((row) => ({ ...row, rules: JSON.parse(row.rules) })),
    insert: (link, given) => void saveRules.run(insert.run(link).lastInsertRowid, JSON.stringify(given)),
    update: (link) => void update.run(link),
    saveRules: (link, given) => void saveRules.run(link.seq, JSON.stringify(given)),
    dueForPurge: () => due.all(Date.now()).map(toRow),
    markPurged: (link) => void markPurged.run(link.seq, Date.now()),
    anyNeedsAddress: (linger) => needsAddress.get({ now: Date.now(), linger }) !== undefined,
  };
}
