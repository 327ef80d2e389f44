import type { Migration } from '../../platform/store/migrations.ts';

export const migrations: Migration[] = [
  {
    inFormat1: true,
    sql: 'CREATE TABLE servers (name TEXT PRIMARY KEY, record TEXT NOT NULL, listing TEXT) STRICT',
  },
  {
    inFormat1: true,
    sql: `
    CREATE TABLE pinned_sources (source TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
    CREATE TABLE pins (
      source TEXT NOT NULL, name TEXT NOT NULL, definition TEXT NOT NULL, PRIMARY KEY (source, name)
    ) STRICT`,
  },
];
