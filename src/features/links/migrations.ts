import type { Migration } from '../../platform/store/migrations.ts';

export const migrations: Migration[] = [
  {
    inFormat1: true,
    sql: `
      CREATE TABLE links (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        tool_id TEXT NOT NULL,
        holder TEXT,
        asked_by TEXT,
        title TEXT NOT NULL,
        description TEXT NOT NULL,
        local_only INTEGER NOT NULL,
        confirmed INTEGER NOT NULL,
        state TEXT NOT NULL DEFAULT 'open',
        token_epoch INTEGER NOT NULL DEFAULT 0,
        inputs_revision INTEGER NOT NULL DEFAULT 0,
        runs_limit INTEGER NOT NULL,
        runs_used INTEGER NOT NULL DEFAULT 0,
        runs_admitted INTEGER NOT NULL DEFAULT 0,
        rate_per_minute INTEGER NOT NULL,
        parallel INTEGER NOT NULL,
        ask_each_run INTEGER NOT NULL DEFAULT 0,
        created_at INTEGER NOT NULL,
        expires_at INTEGER NOT NULL,
        ends_at INTEGER AS (iif(state = 'closed', 0, expires_at)),
        purged INTEGER NOT NULL DEFAULT 0
      ) STRICT;
      CREATE INDEX links_by_end ON links (ends_at) WHERE NOT purged;
      CREATE INDEX public_links_by_end ON links (ends_at) WHERE NOT purged AND NOT local_only;
      CREATE INDEX links_by_asker ON links (asked_by) WHERE asked_by IS NOT NULL;

      -- Apart from links, whose rows are rewritten on every run.
      CREATE TABLE link_inputs (link INTEGER PRIMARY KEY, rules TEXT NOT NULL) STRICT;

      CREATE TABLE runs (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        link INTEGER NOT NULL,
        number INTEGER NOT NULL,
        input_fingerprint TEXT NOT NULL,
        second_ceiling TEXT,
        state TEXT NOT NULL,
        refunded INTEGER NOT NULL DEFAULT 0,
        error_code TEXT,
        created_at INTEGER NOT NULL,
        started_at INTEGER,
        ended_at INTEGER
      ) STRICT;
      CREATE INDEX runs_by_link ON runs (link, number);
      CREATE INDEX live_runs ON runs (link) WHERE ended_at IS NULL;

      -- Whatever a tool said. It can be purged, while the run's record stays.
      CREATE TABLE results (
        run INTEGER PRIMARY KEY,
        link INTEGER NOT NULL,
        awaits_guest INTEGER NOT NULL,
        bytes INTEGER NOT NULL,
        owner_detail TEXT,
        guest_json TEXT NOT NULL
      ) STRICT;
      CREATE INDEX results_by_link ON results (link, awaits_guest);

      CREATE TABLE usage (
        link INTEGER NOT NULL,
        hour INTEGER NOT NULL,
        succeeded INTEGER NOT NULL,
        other INTEGER NOT NULL,
        last_ended_at INTEGER NOT NULL,
        PRIMARY KEY (link, hour)
      ) STRICT, WITHOUT ROWID;

      CREATE TABLE totals (name TEXT PRIMARY KEY, amount INTEGER NOT NULL, ceiling INTEGER) STRICT, WITHOUT ROWID;
      INSERT INTO totals VALUES ('execution', 0, 10000), ('generation', 0, 30), ('result_bytes', 0, NULL);

      CREATE TRIGGER charge AFTER INSERT ON runs BEGIN
        UPDATE links SET runs_used = runs_used + 1, runs_admitted = new.number WHERE seq = new.link;
        UPDATE totals SET amount = amount + 1 WHERE name = 'execution';
        UPDATE totals SET amount = amount + 1 WHERE name = new.second_ceiling;
      END;
      CREATE TRIGGER refund AFTER UPDATE OF refunded ON runs WHEN new.refunded > old.refunded BEGIN
        UPDATE links SET runs_used = runs_used - 1 WHERE seq = new.link;
        UPDATE totals SET amount = amount - 1 WHERE name IN ('execution', new.second_ceiling);
      END;
      CREATE TRIGGER tally AFTER UPDATE OF ended_at ON runs BEGIN
        INSERT INTO usage VALUES (
          new.link, new.ended_at - new.ended_at % 3600000, new.state = 'succeeded', new.state <> 'succeeded', new.ended_at
        ) ON CONFLICT DO UPDATE SET
          succeeded = succeeded + excluded.succeeded, other = other + excluded.other, last_ended_at = new.ended_at;
      END;
      CREATE TRIGGER result_kept AFTER INSERT ON results BEGIN
        UPDATE totals SET amount = amount + new.bytes WHERE name = 'result_bytes';
      END;
      CREATE TRIGGER result_removed AFTER DELETE ON results BEGIN
        UPDATE totals SET amount = amount - old.bytes WHERE name = 'result_bytes';
      END;`,
  },
  {
    inFormat1: true,
    sql: `
      CREATE TABLE downloads (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        link TEXT NOT NULL,
        run TEXT NOT NULL,
        name TEXT NOT NULL,
        bytes INTEGER NOT NULL
      ) STRICT;
      CREATE INDEX downloads_by_link ON downloads (link, seq, bytes);`,
  },
  {
    sql: `
      -- Counts are raised once for all the runs of a commit.
      DROP TRIGGER charge;
      DROP TRIGGER refund;
      DROP TRIGGER tally;
      DROP TRIGGER result_kept;
      DROP TRIGGER result_removed;

      -- Without the index on its random id, which cost every run a page of its own. Memory has that index.
      ALTER TABLE runs RENAME TO earlier_runs;
      CREATE TABLE runs (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL,
        link INTEGER NOT NULL,
        number INTEGER NOT NULL,
        input_fingerprint TEXT NOT NULL,
        second_ceiling TEXT,
        state TEXT NOT NULL,
        refunded INTEGER NOT NULL DEFAULT 0,
        error_code TEXT,
        created_at INTEGER NOT NULL,
        started_at INTEGER,
        ended_at INTEGER
      ) STRICT;
      INSERT INTO runs SELECT * FROM earlier_runs;
      DROP TABLE earlier_runs;
      CREATE INDEX runs_by_link ON runs (link, number);
      CREATE INDEX live_runs ON runs (link) WHERE ended_at IS NULL;

      -- What follows guest_json in a large result, so that no one statement is large.
      CREATE TABLE result_parts (
        run INTEGER NOT NULL,
        part INTEGER NOT NULL,
        text TEXT NOT NULL,
        PRIMARY KEY (run, part)
      ) STRICT;`,
  },
];
