import { randomBytes } from 'node:crypto';
import { rm, stat, statfs, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

/** Twice the size at which SQLite starts its write-ahead log again, so a purge of any length fits. */
const RESERVE_BYTES = 8 * 2 ** 20;
/** Random, and longer than what a file system compresses at once. */
const PIECE_BYTES = 256 * 1024;
const FIRST_FILL_MILLISECONDS = 1000;
const REFILL_MILLISECONDS = 60_000;

/** A file that only holds room on the disk, so that the owner can still end a loan when the rest is full. */
export class Reserve {
  #timer: NodeJS.Timeout | undefined;
  #changing = Promise.resolve();
  #borrowers = 0;
  /** What was given up for them. */
  #lentBytes = 0;

  constructor(private readonly file: string) {}

  start(): void {
    this.#fillIn(FIRST_FILL_MILLISECONDS);
  }

  /** Gives the room up if the disk is nearly full. `takeBack` must follow, before guests' runs use it up. Neither rejects. */
  lend(): Promise<void> {
    this.#borrowers++;
    return this.#inTurn(async () => {
      if (this.#lentBytes > 0 || (await this.#freeBytes()) >= RESERVE_BYTES) return;
      this.#lentBytes = (await stat(this.file)).size;
      await rm(this.file);
    });
  }

  /** As much as is left of it. */
  takeBack(): Promise<void> {
    this.#borrowers--;
    return this.#inTurn(async () => {
      if (this.#borrowers > 0 || this.#lentBytes === 0) return;
      const bytes = this.#lentBytes;
      this.#lentBytes = 0;
      await this.#write(bytes);
    });
  }

  async stop(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#changing;
  }

  /** A failure is left to the write that needed the room, which names it. */
  #inTurn(change: () => Promise<void>): Promise<void> {
    this.#changing = this.#changing.then(change).catch(() => {});
    return this.#changing;
  }

  #fillIn(milliseconds: number): void {
    this.#timer = setTimeout(() => {
      this.#fillIn(REFILL_MILLISECONDS);
      void this.#inTurn(() => this.#fill());
    }, milliseconds).unref();
  }

  async #fill(): Promise<void> {
    const held = await stat(this.file).catch(() => undefined);
    if (held?.size !== RESERVE_BYTES && (await this.#freeBytes()) >= 3 * RESERVE_BYTES)
      await this.#write(RESERVE_BYTES);
  }

  #write(bytes: number): Promise<void> {
    return writeFile(this.file, Array(Math.ceil(bytes / PIECE_BYTES)).fill(randomBytes(PIECE_BYTES)), { mode: 0o600 });
  }

  async #freeBytes(): Promise<number> {
    const { bavail, bsize } = await statfs(dirname(this.file));
    return bavail * bsize;
  }
}
