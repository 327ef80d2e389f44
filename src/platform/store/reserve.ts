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
  #filling = Promise.resolve();

  constructor(private readonly file: string) {}

  start(): void {
    this.#fillIn(FIRST_FILL_MILLISECONDS);
  }

  /** Gives the room up if the disk is nearly full. It is taken again once there is plenty. Never rejects. */
  async spendIfNeeded(): Promise<void> {
    await this.#filling;
    try {
      if ((await this.#freeBytes()) < RESERVE_BYTES) await rm(this.file);
    } catch {
      // The write that follows names what is wrong.
    }
  }

  async stop(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#filling;
  }

  #fillIn(milliseconds: number): void {
    this.#timer = setTimeout(() => {
      this.#fillIn(REFILL_MILLISECONDS);
      this.#filling = this.#fill().catch(() => {});
    }, milliseconds).unref();
  }

  async #fill(): Promise<void> {
    const held = await stat(this.file).catch(() => undefined);
    if (held?.size === RESERVE_BYTES || (await this.#freeBytes()) < 3 * RESERVE_BYTES) return;
    await writeFile(this.file, Array(RESERVE_BYTES / PIECE_BYTES).fill(randomBytes(PIECE_BYTES)), { mode: 0o600 });
  }

  async #freeBytes(): Promise<number> {
    const { bavail, bsize } = await statfs(dirname(this.file));
    return bavail * bsize;
  }
}
