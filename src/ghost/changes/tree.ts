import { createHash } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  type Stats,
} from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ghostLimits } from '../../protocol/ghost.ts';
import { type Entry, fileEntry, stampOf } from './entry.ts';
import { isGitIndex, meaningOfIndex } from './git-index.ts';
import { parentOf } from './paths.ts';

export interface Listed {
  path: string;
  isFolder: boolean;
}

const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK, O_DIRECTORY, R_OK, X_OK } = constants;
const CHUNK_BYTES = 1024 * 1024;
/** File times advance in ticks, so a second write this soon after the first may leave the stamp as it was. */
const TICK_MILLISECONDS = 20;
const unreadable: Entry = { kind: 'unreadable' };
const isLinux = process.platform === 'linux';

/** Reads a folder that others may be changing, and never through a symlink. */
export class Tree {
  readonly #known = new Map<string, { stamp: string; entry: Entry }>();
  #folders = new Map<string, boolean>();
  #pausedAt = 0;

  /** `root` has no symlink in it. */
  constructor(readonly root: string) {}

  at(path: string): string {
    return path ? `${this.root}/${path}` : this.root;
  }

  /** Starts a pass. Within one, each folder is checked once. */
  lookAgain(): void {
    this.#folders = new Map();
  }

  forget(path: string): void {
    this.#known.delete(path);
  }

  /** Synchronous calls are several times faster than the thread pool, so long passes pause for other requests. */
  async pause(): Promise<void> {
    if (performance.now() - this.#pausedAt < 10) return;
    await nextTurn();
    this.#pausedAt = performance.now();
  }

  isFolder(path: string): boolean {
    if (!this.#folders.has(path)) this.#folders.set(path, path === '' || this.stat(path)?.isDirectory() === true);
    return this.#folders.get(path) as boolean;
  }

  /** Nothing for an overlay's mark of deletion, and for what cannot be reached. `entry` tells the two apart. */
  stat(path: string): Stats | undefined {
    try {
      const stats = this.isFolder(parentOf(path)) ? lstatSync(this.at(path), { throwIfNoEntry: false }) : undefined;
      return stats?.isCharacterDevice() && stats.rdev === 0 ? undefined : stats;
    } catch {
      return undefined;
    }
  }

  async entry(path: string): Promise<Entry | undefined> {
    await this.pause();
    const stats = this.stat(path);
    try {
      if (!stats) return this.#confirmAbsent(path);
      if (stats.isSymbolicLink()) return { kind: 'symlink', target: readlinkSync(this.at(path)) };
      if (stats.isDirectory()) {
        accessSync(this.at(path), R_OK | X_OK);
        return { kind: 'folder', mode: stats.mode & 0o7777 };
      }
      if (!stats.isFile()) return { kind: 'special' };
      const [stamp, known] = [stampOf(stats), this.#known.get(path)];
      if (known?.stamp === stamp) return known.entry;
      const isSettled = Date.now() - stats.ctimeMs > TICK_MILLISECONDS;
      const entry = await this.#hash(path, stats.mode & 0o7777);
      if (isSettled) this.#known.set(path, { stamp, entry });
      return entry;
    } catch {
      return unreadable;
    }
  }

  /** Nothing if it is too large to compare, or is no longer that entry. */
  bytesOf(path: string, entry: Entry | undefined): Buffer | undefined {
    if (entry?.kind !== 'file' || (entry.bytes as number) > ghostLimits.comparedBytes) return undefined;
    try {
      const bytes = Buffer.concat([...this.chunks(path, (entry.bytes as number) + 1)]);
      if (fileEntry(bytes, entry.mode).hash === entry.hash) return bytes;
    } catch {
      // It has gone.
    }
    this.forget(path);
  }

  *chunks(path: string, most = Number.POSITIVE_INFINITY): Generator<Buffer> {
    const fd = this.#open(path, 0);
    try {
      yield* chunksOf(fd, 0, Math.min(most, fstatSync(fd).size));
    } finally {
      closeSync(fd);
    }
  }

  /** Empty if it is no folder that can be read. */
  list(folder: string): Listed[] {
    let fd: number | undefined;
    try {
      fd = this.#open(folder, O_DIRECTORY);
      return readdirSync(isLinux ? `/proc/self/fd/${fd}` : this.at(folder), { withFileTypes: true }).map((each) => ({
        path: folder ? `${folder}/${each.name}` : each.name,
        isFolder: each.isDirectory(),
      }));
    } catch {
      return [];
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
  }

  /** All below a folder, each folder before what it holds. */
  async walk(folder = ''): Promise<Listed[]> {
    const found = this.list(folder);
    for (const { path, isFolder } of found) {
      if (!isFolder) continue;
      await this.pause();
      for (const each of this.list(path)) found.push(each);
    }
    return found;
  }

  /** A running command can swap a folder for a symlink at any moment, so what was opened is checked afterwards. */
  #open(path: string, flags: number): number {
    const fd = openSync(this.at(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | flags);
    if (!isLinux || readlinkSync(`/proc/self/fd/${fd}`) === this.at(path)) return fd;
    closeSync(fd);
    throw new Error(`${path} has moved.`);
  }

  /** Throws if a file may be there all the same: behind a closed folder, or under a name that is not UTF-8. */
  #confirmAbsent(path: string): undefined {
    const parent = parentOf(path);
    if (!this.isFolder(parent)) return this.stat(parent) ? undefined : this.#confirmAbsent(parent);
    const isThere = lstatSync(this.at(path), { throwIfNoEntry: false });
    if (!isThere && path.includes('\uFFFD') && this.list(parent).some((each) => each.path === path)) {
      throw new Error(`${path} cannot be named.`);
    }
  }

  async #hash(path: string, mode: number): Promise<Entry> {
    const hash = createHash('sha256');
    const index: Buffer[] | undefined = isGitIndex(path) ? [] : undefined;
    let bytes = 0;
    for (const chunk of this.chunks(path)) {
      hash.update(chunk);
      bytes += chunk.length;
      if (bytes < 64 * CHUNK_BYTES) index?.push(chunk);
      if (chunk.length === CHUNK_BYTES) await this.pause();
    }
    const meaning = index && meaningOfIndex(Buffer.concat(index));
    return { kind: 'file', mode, bytes, hash: hash.digest('base64url'), ...(meaning && { meaning }) };
  }
}

export function* chunksOf(fd: number, start: number, length: number): Generator<Buffer> {
  for (let done = 0; done < length; ) {
    const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, length - done));
    const read = readSync(fd, chunk, 0, chunk.length, start + done);
    if (read === 0) return;
    done += read;
    yield chunk.subarray(0, read);
  }
}
