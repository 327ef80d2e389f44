import Database from 'better-sqlite3';
import { Refusal } from '../contract/errors.ts';
import { codeOf } from '../system/exists.ts';
import { Thread } from '../system/thread.ts';
import { configure, type Statements, statementRunner } from './connection.ts';
import { appliedMigrations, migrate, type Schema } from './migrations.ts';
import { WriteQueue } from './queue.ts';

const INCREMENTAL = 2;
const PAGES_A_STEP = 100;
const REWRITE_BYTES = 64 * 2 ** 20;
/** The writer's thread takes time to start and memory to keep, which a run or two do not repay. */
const COMMITS_BEFORE_THREAD = 4;

interface Batch {
  committed: Promise<void>;
  resolve(): void;
  reject(error: Refusal): void;
}

/** SQLite, with two ways to write: `write` for work that reads as it goes, and `queue` for what is frequent or large. */
export class Store {
  readonly db: Database.Database;
  readonly queue = new WriteQueue((statements) => this.#commitQueued(statements));
  readonly #writer: Thread<Statements, void>;
  readonly #runStatements: (statements: Statements) => void;
  #commitsHere = 0;
  readonly #atomically: <T>(work: () => T) => T;
  readonly #begin: Database.Statement;
  readonly #commit: Database.Statement;
  readonly #onUndo: (() => void)[] = [];
  #batch: Batch | undefined;

  constructor(file: string, schemas: readonly Schema[]) {
    this.db = new Database(file);
    const applied = appliedMigrations(this.db, schemas);
    if (this.#number('page_count') === 0) this.db.pragma('auto_vacuum = INCREMENTAL');
    configure(this.db);
    this.#writer = new Thread('writer', file);
    this.#runStatements = statementRunner(this.db);
    this.#atomically = this.db.transaction((work) => work()) as <T>(work: () => T) => T;
    this.#begin = this.db.prepare('BEGIN IMMEDIATE');
    this.#commit = this.db.prepare('COMMIT');
    migrate(this.db, schemas, applied);
    this.#makeShrinkable();
  }

  /**
   * Runs `work` at once, all or nothing, and resolves when it is on disk. Reads see the change
   * straight away, so tell nobody outside about it before then. The writes of one turn of the event loop share a commit.
   */
  async write<T>(work: () => T): Promise<T> {
    let batch: Batch;
    let result: T;
    try {
      batch = this.#batch ?? this.#openBatch();
      result = this.#atomically(work);
    } catch (error) {
      for (const forget of this.#onUndo) forget();
      if (!(error instanceof Database.SqliteError)) throw error;
      // A full disk or an I/O error can roll back the whole transaction, not only this work.
      if (!this.db.inTransaction) this.#abandonBatch(error);
      throw error.code.startsWith('SQLITE_CONSTRAINT') ? error : cannotSave(error);
    }
    await batch.committed;
    return result;
  }

  /** Tells whoever keeps rows in memory that a write was undone, so that they may be wrong. */
  onUndo(forget: () => void): void {
    this.#onUndo.push(forget);
  }

  /** Resolves when all that has been written so far is on disk. */
  async durable(): Promise<void> {
    await this.#batch?.committed;
  }

  /** Gives free pages back to the disk, and empties the write-ahead log, which would keep copies of deleted rows. */
  async scrub(): Promise<void> {
    await this.queue.settled();
    this.#emptyLog();
    while (this.#number('auto_vacuum') === INCREMENTAL && this.#number('freelist_count') > 0) {
      await this.queue.add(`PRAGMA incremental_vacuum(${PAGES_A_STEP})`);
    }
    this.#emptyLog();
  }

  /** Saves what is queued and ends the writer's thread. A store that has used its queue needs this before `close`. */
  async drain(): Promise<void> {
    await this.queue.settled();
    await this.#writer.stop();
  }

  close(): void {
    this.#commitBatch();
    this.db.close();
  }

  /** Until the writer's thread is ready, this connection commits in its place. */
  async #commitQueued(statements: Statements): Promise<void> {
    if (this.#writer.isReady) return this.#writer.call(statements).catch((error) => Promise.reject(cannotSave(error)));
    // A thread that cannot start costs only speed.
    if (++this.#commitsHere === COMMITS_BEFORE_THREAD) this.#startWriter().catch(() => {});
    return this.write(() => this.#runStatements(statements));
  }

  async #startWriter(): Promise<void> {
    await this.#writer.call({ texts: [], steps: [] });
    this.#commitsHere = 0;
  }

  #emptyLog(): void {
    this.#commitBatch();
    this.db.pragma('wal_checkpoint(TRUNCATE)');
  }

  #number(pragma: string): number {
    return this.db.pragma(pragma, { simple: true }) as number;
  }

  /** A store that was made without `auto_vacuum` gets it only by being rewritten, which is done while it is small. */
  #makeShrinkable(): void {
    const used = (this.#number('page_count') - this.#number('freelist_count')) * this.#number('page_size');
    if (this.#number('auto_vacuum') === INCREMENTAL || used > REWRITE_BYTES) return;
    try {
      this.db.exec('PRAGMA auto_vacuum = INCREMENTAL; VACUUM');
    } catch (error) {
      // The next start tries again.
      if (codeOf(error) !== 'SQLITE_FULL') throw error;
    }
  }

  #openBatch(): Batch {
    this.#begin.run();
    const batch = {} as Batch;
    batch.committed = new Promise((resolve, reject) => Object.assign(batch, { resolve, reject }));
    // A batch whose only work threw has nobody waiting on it.
    batch.committed.catch(() => {});
    this.#batch = batch;
    setImmediate(() => this.#commitBatch());
    return batch;
  }

  #commitBatch(): void {
    if (!this.#batch) return;
    try {
      this.#commit.run();
      this.#batch.resolve();
      this.#batch = undefined;
    } catch (error) {
      this.#abandonBatch(error as Error);
    }
  }

  #abandonBatch(cause: Error): void {
    if (this.db.inTransaction) this.db.exec('ROLLBACK');
    for (const forget of this.#onUndo) forget();
    this.#batch?.reject(cannotSave(cause));
    this.#batch = undefined;
  }
}

function cannotSave(cause: Error): Refusal {
  return new Refusal('service_unavailable', `Sharelet cannot save to its data folder: ${cause.message}.`);
}
