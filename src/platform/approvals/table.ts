import type { Migration } from '../store/migrations.ts';
import type { Store } from '../store/store.ts';
import type { ApprovalState } from './contract/approvals.ts';

export const approvalMigrations: Migration[] = [
  {
    inFormat1: true,
    sql: `
      CREATE TABLE approvals (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        title TEXT NOT NULL,
        asker_id TEXT NOT NULL,
        asker_name TEXT NOT NULL,
        action TEXT NOT NULL,
        action_hash TEXT NOT NULL,
        has_unsaved INTEGER NOT NULL,
        words TEXT,
        digest TEXT NOT NULL,
        state TEXT NOT NULL,
        outcome TEXT,
        spent INTEGER NOT NULL,
        created_at INTEGER NOT NULL,
        expires_at INTEGER NOT NULL,
        decided_at INTEGER
      ) STRICT;
      CREATE INDEX approvals_by_asker ON approvals (asker_id, kind);
      CREATE INDEX approvals_by_action ON approvals (action_hash, expires_at);
      CREATE INDEX pending_approvals ON approvals (asker_id) WHERE state = 'pending';`,
  },
];

export interface ApprovalRow {
  id: string;
  kind: string;
  title: string;
  askerId: string;
  askerName: string;
  /** JSON, less the entries that are kept in memory. */
  action: string;
  /** Keyed, over the asker, the kind and the whole action. */
  actionHash: string;
  hasUnsaved: 0 | 1;
  words: string | null;
  digest: string;
  state: ApprovalState;
  /** JSON: what approving made, or why it failed. */
  outcome: string | null;
  /** Of a denied request, whether its asker has been told. */
  spent: 0 | 1;
  createdAt: number;
  expiresAt: number;
  decidedAt: number | null;
}

/** Changes must be made inside `store.write`. Lists have the newest first. */
export interface ApprovalTable {
  find(id: string): ApprovalRow | undefined;
  /** Pending, or approved and unspent, and not yet expired. */
  findOpen(actionHash: string): ApprovalRow | undefined;
  latest(actionHash: string): ApprovalRow | undefined;
  pending(): ApprovalRow[];
  running(): ApprovalRow[];
  pendingOf(askerId: string): number;
  settled(limit: number, beforeId?: string): ApprovalRow[];
  ofAsker(askerId: string, kind: string, limit: number): ApprovalRow[];
  insert(row: ApprovalRow): void;
  update(row: ApprovalRow): void;
}

const SELECT = `
  SELECT id, kind, title, asker_id AS askerId, asker_name AS askerName, action, action_hash AS actionHash,
    has_unsaved AS hasUnsaved, words, digest, state, outcome, spent, created_at AS createdAt,
    expires_at AS expiresAt, decided_at AS decidedAt
  FROM approvals`;

export function openApprovalTable({ db }: Store): ApprovalTable {
  const select = (clauses: string) => db.prepare<unknown[], ApprovalRow>(`${SELECT} ${clauses}`);
  const byId = select('WHERE id = ?');
  const open = select("WHERE action_hash = ? AND expires_at > ? AND state IN ('pending', 'approved') AND NOT spent");
  const latest = select('WHERE action_hash = ? ORDER BY seq DESC LIMIT 1');
  const running = select("WHERE state = 'running'");
  const pending = select("INDEXED BY pending_approvals WHERE state = 'pending' ORDER BY seq DESC");
  const settled = select(`
    WHERE state <> 'pending' AND seq < coalesce((SELECT seq FROM approvals WHERE id = ?), 1e18)
    ORDER BY seq DESC LIMIT ?`);
  const ofAsker = select('WHERE asker_id = ? AND kind = ? ORDER BY seq DESC LIMIT ?');
  const count = db.prepare("SELECT count(*) FROM approvals WHERE asker_id = ? AND state = 'pending'").pluck();
  const insert = db.prepare(`
    INSERT INTO approvals VALUES (NULL, :id, :kind, :title, :askerId, :askerName, :action, :actionHash, :hasUnsaved,
      :words, :digest, :state, :outcome, :spent, :createdAt, :expiresAt, :decidedAt)`);
  const update = db.prepare(`
    UPDATE approvals SET title = :title, action = :action, action_hash = :actionHash, state = :state,
      outcome = :outcome, spent = :spent, expires_at = :expiresAt, decided_at = :decidedAt
    WHERE id = :id`);

  return {
    find: (id) => byId.get(id),
    findOpen: (actionHash) => open.get(actionHash, Date.now()),
    latest: (actionHash) => latest.get(actionHash),
    pending: () => pending.all(),
    running: () => running.all(),
    pendingOf: (askerId) => count.get(askerId) as number,
    settled: (limit, beforeId = '') => settled.all(beforeId, limit),
    ofAsker: (askerId, kind, limit) => ofAsker.all(askerId, kind, limit),
    insert: (row) => void insert.run(row),
    update: (row) => void update.run(row),
  };
}
