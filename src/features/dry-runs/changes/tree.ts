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
import { codeOf, isMissing } from '../../../platform/system/exists.ts';
import { giveWay } from '../../../platform/system/slices.ts';
import { dryRunLimits } from '../contract/dry-runs.ts';
import { type Entry, fileEntry, stampOf } from './entry.ts';
import { isGitIndex, meaningOfIndex } from './git-index.ts';
import { childOf, parentOf } from './paths.ts';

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

const SQLITE_HEADER = 'SQLite format 3\0';
/** The path has become a symlink, or something else than it was a moment ago. */
const replaced = ['ELOOP', 'EINVAL', 'EISDIR', 'ENXIO', 'ESPIPE'];
const closed = ['EACCES', 'EPERM', 'ENAMETOOLONG'];

/**
 * Reads a folder that others may be changing, and never through a symlink. What has gone is absent, and what is
 * closed to this user is `unreadable`. Any other failure is thrown, since it says nothing of what is there.
 * Synchronous calls are several times faster than the thread pool, so it uses those, and gives way between them.
 */
export class Tree {
  readonly #known = new Map<string, { stamp: string; entry: Entry }>();
  #folders = new Map<string, boolean>();
  #isWhole = true;

  /** `root` has no symlink in it. */
  constructor(readonly root: string) {}

  at(path: string): string {
    return path ? `${this.root}/${path}` : this.root;
  }

  /** Whether this pass could read all that it looked at. If not, what it found must not be kept. */
  get isWhole(): boolean {
    return this.#isWhole;
  }

  /** Starts a pass. Within one, each folder is checked once. */
  lookAgain(): void {
    this.#folders = new Map();
    this.#isWhole = true;
  }

  forget(path: string): void {
    this.#known.delete(path);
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
    } catch (error) {
      this.#excuse(error, path);
      return undefined;
    }
  }

  async entry(path: string): Promise<Entry | undefined> {
    await giveWay();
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
    } catch (error) {
      this.#excuse(error, path);
      this.#isWhole = false;
      return unreadable;
    }
  }

  /** Nothing if it is too large to compare, or is no longer that entry. */
  bytesOf(path: string, entry: Entry | undefined): Buffer | undefined {
    if (entry?.kind !== 'file' || (entry.bytes as number) > dryRunLimits.comparedBytes) return undefined;
    try {
      const bytes = Buffer.concat([...this.chunks(path, (entry.bytes as number) + 1)]);
      if (fileEntry(bytes, entry.mode).hash === entry.hash) return bytes;
    } catch (error) {
      this.#excuse(error, path);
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

  /** Empty if it is no folder, or a closed one. */
  list(folder: string): Listed[] {
    let fd: number | undefined;
    try {
      fd = this.#open(folder, O_DIRECTORY);
      return readdirSync(isLinux ? `/proc/self/fd/${fd}` : this.at(folder), { withFileTypes: true }).map((each) => ({
        path: childOf(folder, each.name),
        isFolder: each.isDirectory(),
      }));
    } catch (error) {
      this.#excuse(error, folder);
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
      await giveWay();
      for (const each of this.list(path)) found.push(each);
    }
    return found;
  }

  /** Throws the error, unless it says that a path below the root has gone or is closed. */
  #excuse(error: unknown, path: string): void {
    if (path === '') throw error;
    if (closed.includes(codeOf(error))) this.#isWhole = false;
    else if (!isMissing(error) && !replaced.includes(codeOf(error))) throw error;
  }

  /** A running command can swap a folder for a symlink at any moment, so what was opened is checked afterwards. */
  #open(path: string, flags: number): number {
    const fd = openSync(this.at(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | flags);
    try {
      if (!isLinux || readlinkSync(`/proc/self/fd/${fd}`) === this.at(path)) return fd;
      throw notAsNamed(`${this.at(path)} has moved.`);
    } catch (error) {
      closeSync(fd);
      throw error;
    }
  }

  /** Throws if a file may be there all the same: behind a closed folder, or under a name that is not UTF-8. */
  #confirmAbsent(path: string): undefined {
    const parent = parentOf(path);
    if (!this.isFolder(parent)) return this.stat(parent) ? undefined : this.#confirmAbsent(parent);
    const isThere = lstatSync(this.at(path), { throwIfNoEntry: false });
    if (!isThere && path.includes('\uFFFD') && this.list(parent).some((each) => each.path === path)) {
      throw notAsNamed(`${path} cannot be named.`);
    }
  }

  async #hash(path: string, mode: number): Promise<Entry> {
    const hash = createHash('sha256');
    const index: Buffer[] | undefined = isGitIndex(path) ? [] : undefined;
    let [bytes, isDatabase] = [0, false];
    for (const chunk of this.chunks(path)) {
      if (bytes === 0) isDatabase = chunk.toString('latin1', 0, SQLITE_HEADER.length) === SQLITE_HEADER;
      hash.update(chunk);
      bytes += chunk.length;
      if (bytes < 64 * CHUNK_BYTES) index?.push(chunk);
      if (chunk.length === CHUNK_BYTES) await giveWay();
    }
    const meaning = index && meaningOfIndex(Buffer.concat(index));
    const more = { ...(meaning && { meaning }), ...(isDatabase && { isDatabase }) };
    return { kind: 'file', mode, bytes, hash: hash.digest('base64url'), ...more };
  }
}

function notAsNamed(message: string): Error {
  return Object.assign(new Error(message), { code: 'EINVAL', syscall: 'open' });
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
