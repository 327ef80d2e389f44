import Database from 'better-sqlite3';
import { type Entry, stampOf } from './entry.ts';
import type { Tree } from './tree.ts';

/** What a path held when the dry run first touched it. */
export interface Base {
  entry?: Entry;
  /** Of the real file, then. */
  stamp: string;
  /** The owner changed it while a command ran, so the command may have begun from something else. */
  isUncertain?: boolean;
  /** An overlay hides all of the real folder below it, and what that held has its bases. */
  covers?: boolean;
}

/** The starting point of each touched path, with its bytes where they can be compared. It outlasts a restart. */
export class Bases {
  readonly #db: Database.Database;
  readonly #bases: Map<string, Base>;
  readonly #sql: Record<'save' | 'mark' | 'drop' | 'bytes' | 'note' | 'setNote', Database.Statement>;

  constructor(file: string) {
    const db = new Database(file);
    this.#db = db;
    db.pragma('locking_mode = EXCLUSIVE');
    db.pragma('journal_mode = WAL');
    // A power cut can drop the latest commits. Those bases are then taken again, against an earlier and so stricter time.
    db.pragma('synchronous = NORMAL');
    db.exec(`
      CREATE TABLE IF NOT EXISTS bases (path TEXT PRIMARY KEY, base TEXT NOT NULL, bytes BLOB) STRICT;
      CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT) STRICT`);
    const rows = db.prepare<[], [string, string]>('SELECT path, base FROM bases').raw().all();
    this.#bases = new Map(rows.map(([path, base]) => [path, JSON.parse(base)]));
    this.#sql = {
      save: db.prepare('INSERT OR REPLACE INTO bases VALUES (?, ?, ?)'),
      mark: db.prepare('UPDATE bases SET base = ? WHERE path = ?'),
      drop: db.prepare('DELETE FROM bases WHERE path = ?'),
      bytes: db.prepare('SELECT bytes FROM bases WHERE path = ?').pluck(),
      note: db.prepare('SELECT value FROM notes WHERE name = ?').pluck(),
      setNote: db.prepare('INSERT OR REPLACE INTO notes VALUES (?, ?)'),
    };
  }

  get(path: string): Base | undefined {
    return this.#bases.get(path);
  }

  /** Each folder before what it holds. */
  paths(): string[] {
    return [...this.#bases.keys()].sort();
  }

  bytes(path: string): Buffer | undefined {
    return (this.#sql.bytes.get(path) as Buffer | null) ?? undefined;
  }

  /** Takes what `tree` holds now as the base. `isUncertain` is asked after the reading, so it covers that too. */
  async take(path: string, tree: Tree, isUncertain?: (entry: Entry) => boolean): Promise<void> {
    const stamp = stampOf(tree.stat(path));
    const entry = await tree.entry(path);
    const bytes = tree.bytesOf(path, entry);
    const doubt = entry && isUncertain?.(entry) ? { isUncertain: true } : {};
    this.#save(path, { entry, stamp, covers: this.get(path)?.covers, ...doubt }, bytes);
  }

  takeAsAbsent(path: string): void {
    this.#save(path, { stamp: '' });
  }

  markCovering(path: string): void {
    const base = { ...(this.get(path) as Base), covers: true };
    this.#bases.set(path, base);
    this.#sql.mark.run(JSON.stringify(base), path);
  }

  drop(path: string): void {
    this.#bases.delete(path);
    this.#sql.drop.run(path);
  }

  note(name: string): string | undefined {
    return (this.#sql.note.get(name) as string | null) ?? undefined;
  }

  setNote(name: string, value: string | undefined): void {
    this.#sql.setNote.run(name, value ?? null);
  }

  /** One commit for all that `work` saves. Each saved base is true by itself, so a failure keeps those before it. */
  async together<T>(work: () => Promise<T>): Promise<T> {
    this.#db.exec('BEGIN');
    try {
      return await work();
    } finally {
      if (this.#db.inTransaction) this.#db.exec('COMMIT');
    }
  }

  close(): void {
    this.#db.close();
  }

  #save(path: string, base: Base, bytes?: Buffer): void {
    this.#sql.save.run(path, JSON.stringify(base), bytes ?? null);
    this.#bases.set(path, base);
  }
}
