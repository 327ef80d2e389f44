import type { Migration } from '../../platform/store/migrations.ts';

export const migrations: Migration[] = [
  {
    // Format 1 kept all dry runs as one JSON list in a setting.
    sql: `
      CREATE TABLE dry_runs (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        root TEXT NOT NULL,
        scope TEXT,
        agent TEXT, -- JSON, as are fallback, allowed, ignored, hidden and verdict.
        state TEXT NOT NULL,
        ended INTEGER NOT NULL,
        confinement TEXT NOT NULL,
        has_overlays INTEGER NOT NULL,
        fallback TEXT,
        allowed TEXT NOT NULL,
        test_command TEXT,
        ignored TEXT NOT NULL,
        hidden TEXT NOT NULL,
        verdict TEXT,
        failure TEXT,
        created_at INTEGER NOT NULL
      ) STRICT;

      CREATE TABLE dry_run_blocks (
        dry_run TEXT NOT NULL,
        position INTEGER NOT NULL,
        kind TEXT NOT NULL,
        target TEXT NOT NULL,
        count INTEGER NOT NULL,
        at INTEGER NOT NULL,
        PRIMARY KEY (dry_run, position)
      ) STRICT, WITHOUT ROWID;

      INSERT INTO dry_runs
        SELECT key + 1, value ->> 'id', value ->> 'root', value ->> 'scope', value -> 'agent', value ->> 'state',
          (value ->> 'ended') IS 1, value ->> 'confinement', (value ->> 'hasOverlays') IS 1, value -> 'fallback',
          value -> 'allowed', value ->> 'testCommand', value -> 'ignore', value -> 'hide', value -> 'verdict',
          value ->> 'failure', value ->> 'createdAt'
        FROM json_each((SELECT value FROM settings WHERE name = 'dry-runs'));

      INSERT INTO dry_run_blocks
        SELECT run.value ->> 'id', block.key, block.value ->> 'kind', block.value ->> 'target',
          block.value ->> 'count', block.value ->> 'at'
        FROM json_each((SELECT value FROM settings WHERE name = 'dry-runs')) AS run,
          json_each(run.value, '$.blocked') AS block;

      DELETE FROM settings WHERE name = 'dry-runs';`,
  },
];
