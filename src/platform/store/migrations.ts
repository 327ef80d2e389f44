import type Database from 'better-sqlite3';
import { messageOf } from '../contract/errors.ts';

/** The layout of the data folder as a whole. A new table does not raise it: each part counts its own migrations. */
export const FORMAT_VERSION = 2;

/** One step of a part's tables. A released migration never changes. */
export interface Migration {
  sql: string;
  /** Set where a folder of format 1, which counted no migrations, has had this one. */
  inFormat1?: true;
}

/** A part of the platform, or a feature, with the steps that make its tables. */
export interface Schema {
  name: string;
  migrations?: readonly Migration[];
}

export class NewerFormat extends Error {
  constructor(readonly problem: string) {
    super(`${problem} Update Sharelet to open it.`);
  }
}

/** How many of each part's migrations the store has had. One that this release cannot read is closed, and refused. */
export function appliedMigrations(db: Database.Database, schemas: readonly Schema[]): Map<string, number> {
  function refuse(what: string): never {
    db.close();
    throw new NewerFormat(`${db.name} was written by a newer Sharelet (${what}).`);
  }
  const format = db.pragma('user_version', { simple: true }) as number;
  if (format > FORMAT_VERSION) refuse(`format ${format}`);
  if (format === 0) return new Map();
  if (format === 1) {
    return new Map(schemas.map(({ name, migrations = [] }) => [name, migrations.filter((m) => m.inFormat1).length]));
  }
  const applied = new Map(db.prepare<[], [string, number]>('SELECT part, applied FROM migrations').raw().all());
  const ahead = schemas.find(({ name, migrations = [] }) => (applied.get(name) ?? 0) > migrations.length);
  return ahead ? refuse(`the tables of ${ahead.name}`) : applied;
}

/** Runs the migrations that are due, all or none. It writes nothing if none is. */
export function migrate(db: Database.Database, schemas: readonly Schema[], applied: Map<string, number>): void {
  const isCounted = db.pragma('user_version', { simple: true }) === FORMAT_VERSION;
  const due = schemas.map(({ name, migrations = [] }) => migrations.slice(applied.get(name)));
  if (isCounted && due.flat().length === 0) return;
  db.transaction(() => {
    if (!isCounted) db.exec('CREATE TABLE migrations (part TEXT PRIMARY KEY, applied INTEGER NOT NULL) STRICT');
    for (const [index, { name }] of schemas.entries()) {
      try {
        for (const { sql } of due[index] ?? []) db.exec(sql);
      } catch (cause) {
        throw new Error(`The tables of ${name} could not be migrated: ${messageOf(cause)}`, { cause });
      }
    }
    const count = db.prepare('INSERT OR REPLACE INTO migrations VALUES (?, ?)');
    for (const { name, migrations } of schemas) if (migrations) count.run(name, migrations.length);
    db.pragma(`user_version = ${FORMAT_VERSION}`);
  })();
}
