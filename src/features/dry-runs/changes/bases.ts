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
  /** The owner had changed it since the dry run began, so an agent may have read something older. */
  isEdited?: boolean;
  /** The fingerprint of a file of the dry run's that is known to keep those edits, as a merge made it. */
  keptIn?: string;
  /** An overlay hides all of the real folder below it, and what that held has its bases. */
  covers?: boolean;
}

export type Doubts = Pick<Base, 'isUncertain' | 'isEdited' | 'keptIn'>;

/** The starting point of each touched path, with its bytes where they can be compared. It outlasts a restart. */
export class Bases {
  readonly #db: Database.Database;
  #bases = new Map<string, Base>();
  readonly #sql: Record<'save' | 'mark' | 'drop' | 'bytes' | 'note' | 'setNote', Database.Statement>;

  constructor(file: string) {
    const db = new Database(file);
    this.#db = db;
    try {
      db.pragma('locking_mode = EXCLUSIVE');
      db.pragma('journal_mode = WAL');
      // A power cut can drop the latest commits. Those bases are then taken again, against an earlier and so stricter time.
      db.pragma('synchronous = NORMAL');
      db.exec(`
        CREATE TABLE IF NOT EXISTS bases (path TEXT PRIMARY KEY, base TEXT NOT NULL, bytes BLOB) STRICT;
        CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT) STRICT`);
      this.#load();
    } catch (error) {
      // Left open, it would keep its lock from the next attempt.
      db.close();
      throw error;
    }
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

  /** Whether the path needs a base: it has none, or one that could not be read. */
  lacks(path: string): boolean {
    const base = this.get(path);
    return !base || base.entry?.kind === 'unreadable';
  }

  /** Takes what `tree` holds now as the base. `doubts` is asked after the reading, so it covers that too. */
  async take(path: string, tree: Tree, doubts: (entry?: Entry) => Doubts | Promise<Doubts>): Promise<void> {
    const stamp = stampOf(tree.stat(path));
    const entry = await tree.entry(path);
    const bytes = tree.bytesOf(path, entry);
    const { covers, keptIn } = this.get(path) ?? {};
    this.#save(path, { entry, stamp, covers, keptIn, ...(await doubts(entry)) }, bytes);
  }

  takeAsAbsent(path: string, isEdited = false): void {
    this.#save(path, { stamp: '', isEdited });
  }

  mark(path: string, marks: Pick<Base, 'covers' | 'isEdited'>): void {
    const base = { ...(this.get(path) as Base), ...marks };
    this.#sql.mark.run(JSON.stringify(base), path);
    this.#bases.set(path, base);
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
  together<T>(work: () => Promise<T>): Promise<T> {
    return this.#inTransaction(work, 'COMMIT');
  }

  /** All that `work` saves, or none of it. */
  atomically<T>(work: () => Promise<T>): Promise<T> {
    return this.#inTransaction(work, 'ROLLBACK');
  }

  close(): void {
    this.#db.close();
  }

  async #inTransaction<T>(work: () => Promise<T>, onFailure: 'COMMIT' | 'ROLLBACK'): Promise<T> {
    this.#db.exec('BEGIN');
    try {
      const result = await work();
      this.#db.exec('COMMIT');
      return result;
    } catch (error) {
      try {
        if (this.#db.inTransaction) this.#db.exec(onFailure);
      } finally {
        // A full disk rolls back too, and then no base may be remembered that was not saved.
        if (this.#db.inTransaction) this.#db.exec('ROLLBACK');
        this.#load();
      }
      throw error;
    }
  }

  #load(): void {
    const rows = this.#db.prepare<[], [string, string]>('SELECT path, base FROM bases').raw().all();
    this.#bases = new Map(rows.map(([path, base]) => [path, JSON.parse(base)]));
  }

  #save(path: string, base: Base, bytes?: Buffer): void {
    this.#sql.save.run(path, JSON.stringify(base), bytes ?? null);
    this.#bases.set(path, base);
  }
}
