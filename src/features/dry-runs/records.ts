import type { Database } from 'better-sqlite3';
import type { JsonObject } from '../../platform/contract/json.ts';
import type { Platform } from '../../platform/platform.ts';
import type { DryRun } from './contract/dry-runs.ts';

/** What the store keeps of a dry run. Its files, bases and journal are in its folder. */
export interface DryRunRecord extends Omit<DryRun, 'keptAt' | 'busy' | 'running' | 'verify' | 'undoable'> {
  hasOverlays: boolean;
  testCommand?: string;
  ignore: string[];
  hide: string[];
}

export interface LedgerEvent {
  /** What follows `dry_run.` in the event's name. */
  event: string;
  actor?: string;
  facts?: JsonObject;
}

export interface Records {
  /** The oldest first. Change one in place, then save it. */
  all: DryRunRecord[];
  /** Writes this record alone, in one commit with its entry in the ledger. One that has left `all` is deleted. */
  save(record: DryRunRecord, entry?: LedgerEvent): Promise<void>;
}

const jsonColumns = ['agent', 'fallback', 'allowed', 'ignore', 'hide', 'verdict'] as const;

export function readRecords(db: Database): DryRunRecord[] {
  const rows = db.prepare<[], string>(`
    SELECT json_object(
      'id', id, 'root', root, 'scope', scope, 'confinement', confinement, 'fallback', json(fallback),
      'hasOverlays', json(iif(has_overlays, 'true', 'false')), 'state', state, 'ended', json(iif(ended, 'true', NULL)),
      'createdAt', created_at, 'agent', json(agent), 'allowed', json(allowed), 'testCommand', test_command,
      'ignore', json(ignored), 'hide', json(hidden), 'verdict', json(verdict), 'failure', failure,
      'blocked', (
        SELECT json_group_array(json_object('kind', kind, 'target', target, 'count', count, 'at', at) ORDER BY position)
        FROM dry_run_blocks WHERE dry_run = id))
    FROM dry_runs ORDER BY seq`);
  return rows
    .pluck()
    .all()
    .map((row) => JSON.parse(row, (_name, value) => value ?? undefined));
}

export function openRecords({ store, ledger, changes }: Platform): Records {
  const { db } = store;
  const all = readRecords(db);
  const put = db.prepare(`
    INSERT OR REPLACE INTO dry_runs VALUES (
      (SELECT seq FROM dry_runs WHERE id = @id), @id, @root, @scope, @agent, @state, @ended, @confinement,
      @hasOverlays, @fallback, @allowed, @testCommand, @ignore, @hide, @verdict, @failure, @createdAt)`);
  const remove = db.prepare('DELETE FROM dry_runs WHERE id = ?');
  const addBlock = db.prepare('INSERT INTO dry_run_blocks VALUES (?, ?, @kind, @target, @count, @at)');
  const removeBlocks = db.prepare('DELETE FROM dry_run_blocks WHERE dry_run = ?');

  function write(record: DryRunRecord): void {
    const { id, scope, testCommand, failure } = record;
    removeBlocks.run(id);
    if (!all.includes(record)) return void remove.run(id);
    const json = Object.fromEntries(jsonColumns.map((name) => [name, JSON.stringify(record[name])]));
    const flags = { ended: record.ended ? 1 : 0, hasOverlays: record.hasOverlays ? 1 : 0 };
    put.run({ ...record, scope, testCommand, failure, ...json, ...flags });
    for (const [position, attempt] of record.blocked.entries()) addBlock.run(id, position, attempt);
  }

  return {
    all,
    async save(record, entry) {
      await store.write(() => {
        write(record);
        if (!entry) return;
        const { event, actor = 'owner', facts } = entry;
        ledger.record({ event: `dry_run.${event}`, actor, subject: record.root, facts });
      });
      changes.emit('dry-runs');
    },
  };
}
