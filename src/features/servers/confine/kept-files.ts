import {
  closeSync,
  constants,
  fstatSync,
  linkSync,
  lstatSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import { headOf } from '../../../platform/sandbox/installs.ts';
import { realPath, statOf } from '../../../platform/sandbox/paths.ts';

/** A larger file that cannot be linked is mounted, since copying it after each call would take too long. */
const LARGEST_COPY_BYTES = 16 * 1024 * 1024;
/** A journal belongs to a database that was last written within this time of it. */
const COMMIT_MILLISECONDS = 10_000;

/** A real file and its twin in a private folder, each with the stamp that it had when they were last the same. */
interface Pair {
  real: string;
  twin: string;
  stamps: [real: string, twin: string];
}

/**
 * Single files that a server may write, without the folder around them.
 *
 * A mount would refuse the rename by which careful programs save, so a file gets a twin in a private folder: a hard link,
 * or across disks a copy. When either is replaced, the other follows. A SQLite database is mounted with its log instead.
 */
export class KeptFiles {
  readonly #pairs = new Map<string, Pair>();
  /** Each database's name in its private folder, where its journal goes. */
  readonly #databases = new Map<string, string>();
  /** While one connection is open, SQLite deletes no log, and so a mounted one stays the one that all others use. */
  readonly #holders = new Map<string, Database.Database>();

  constructor(private readonly note: (text: string) => void) {}

  /** Returns the real paths to mount. `privateFolder` stands in for the file's own. */
  keep(real: string, privateFolder: string | undefined, mustMount: boolean): string[] {
    const twin = privateFolder && join(privateFolder, basename(real));
    if (twin && this.#pairs.has(twin)) return [];
    // Closing any other descriptor of a file would drop this process's locks on it.
    const head = this.#holders.has(real) ? '' : headOf(real);
    if (this.#holders.has(real) || head.startsWith('SQLite format 3\0'))
      return this.#keepDatabase(real, twin, head[18] === '\x02');
    const stats = statOf(real);
    const isHeavy = stats && twin && stats.size > LARGEST_COPY_BYTES && stats.dev !== statOf(dirname(twin))?.dev;
    if (!twin || mustMount || isHeavy) {
      if (!stats) writeFileSync(real, '', { flag: 'a' });
      return [real];
    }
    // The service may have been killed between the server's write and its own.
    const left = lstatOf(twin);
    const isUnsaved =
      left?.isFile() &&
      left.size > 0 &&
      left.ino !== stats?.ino &&
      left.mtimeMs > (stats?.ctimeMs ?? Number.POSITIVE_INFINITY);
    if (isUnsaved) this.#setAside(twin, real);
    const pair: Pair = { real, twin, stamps: ['', ''] };
    this.#pairs.set(twin, pair);
    this.#follow(pair, real, twin);
    return [];
  }

  /**
   * Brings each pair in step. Before a call only the owner's changes are looked for, and after it only the server's.
   * Only a call deletes a real file: a twin that goes missing at another time was not removed by its server.
   */
  sync(when?: 'before' | 'after'): void {
    for (const pair of this.#pairs.values()) {
      const { real, twin, stamps } = pair;
      if (when === 'before' && stampOf(lstatOf(real)) === stamps[0]) continue;
      if (when === 'after' && stampOf(lstatOf(twin)) === stamps[1]) continue;
      const [outside, inside] = [lstatOf(real), lstatOf(twin)];
      const [hasRealMoved, hasTwinMoved] = [stampOf(outside) !== stamps[0], stampOf(inside) !== stamps[1]];
      if (!hasRealMoved && !hasTwinMoved) continue;
      if (outside?.isFile() === false || realPath(real) !== real) {
        // A symlink has taken its place, or that of a folder above it, and what it leads to is not lent.
        rmSync(twin, { force: true, recursive: true });
        this.#pairs.delete(twin);
      } else if (outside?.ino === inside?.ino && outside?.dev === inside?.dev)
        pair.stamps = [stampOf(outside), stampOf(inside)];
      else if (!hasRealMoved && (inside?.isFile() ?? when === 'after')) this.#follow(pair, twin, real);
      else {
        if (hasTwinMoved && inside?.isFile()) this.#setAside(twin, real);
        this.#follow(pair, real, twin);
      }
    }
  }

  /** Whether a server has begun a log that only it can see. It must then be started again. */
  hasPrivateLog(): boolean {
    return this.#twins().some(([twin, real]) => !this.#holders.has(real) && Boolean(lstatOf(`${twin}-wal`)?.size));
  }

  /** For when no process is left. */
  close(): void {
    try {
      this.sync();
      for (const [twin, real] of this.#twins()) this.#returnLogs(twin, real);
      for (const { twin } of this.#pairs.values()) rmSync(twin, { force: true, recursive: true });
    } finally {
      for (const holder of this.#holders.values()) holder.close();
      for (const map of [this.#pairs, this.#databases, this.#holders]) map.clear();
    }
  }

  #twins(): [twin: string, real: string][] {
    return [...this.#databases, ...Array.from(this.#pairs, ([twin, { real }]): [string, string] => [twin, real])];
  }

  #keepDatabase(real: string, twin: string | undefined, hasLog: boolean): string[] {
    if (twin && !this.#databases.has(twin)) {
      this.#returnLogs(twin, real);
      this.#databases.set(twin, real);
    }
    if (hasLog) {
      const holder = new Database(real, { fileMustExist: true, timeout: 1000 });
      try {
        holder.pragma('schema_version');
        this.#holders.set(real, holder);
      } catch (error) {
        holder.close();
        throw error;
      }
    }
    return this.#holders.has(real) ? [real, `${real}-wal`, `${real}-shm`] : [real];
  }

  /** A log holds committed rows, and a journal what undoes half a commit. Both belong beside the real database. */
  #returnLogs(twin: string, real: string): void {
    for (const ending of ['-wal', '-journal']) {
      const [from, to] = [twin + ending, real + ending];
      const log = lstatOf(from);
      if (!log?.isFile() || log.size === 0) continue;
      const isCurrent = !lstatOf(to)?.size && (statOf(real)?.mtimeMs ?? 0) <= log.mtimeMs + COMMIT_MILLISECONDS;
      if (isCurrent) place(from, to);
      else this.#setAside(from, to);
      for (const path of [from, `${twin}-shm`]) rmSync(path, { force: true, recursive: true });
    }
  }

  #follow(pair: Pair, from: string, to: string): void {
    // Stamped first, so that a write during the copy counts as a later change.
    const stamp = stampOf(lstatOf(from));
    if (stamp) place(from, to);
    else rmSync(to, { force: true, recursive: to === pair.twin });
    pair.stamps = from === pair.real ? [stamp, stampOf(lstatOf(to))] : [stampOf(lstatOf(to)), stamp];
  }

  #setAside(twin: string, real: string): void {
    const aside = `${real}.conflict-${Date.now()}`;
    place(twin, aside);
    this.note(`${real} was changed here and by the server at once. The server's version is in ${aside}.`);
  }
}

const lstatOf = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false });
const stampOf = (stats: Stats | undefined): string => (stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : '');

/** Makes `to` the same file as `from`, in one step. The server can put anything at a twin, so no symlink is followed. */
function place(from: string, to: string): void {
  const draft = join(dirname(to), `.sharelet-${crypto.randomUUID()}`);
  try {
    try {
      linkSync(from, draft);
    } catch {
      const source = openSync(from, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
      try {
        writeFileSync(draft, readFileSync(source), { flag: 'wx', mode: fstatSync(source).mode & 0o666, flush: true });
      } finally {
        closeSync(source);
      }
    }
    if (!lstatSync(draft).isFile()) throw new Error(`${from} is no longer a plain file.`);
    if (lstatOf(to)?.isDirectory()) renameSync(to, `${to}.${Date.now()}`);
    renameSync(draft, to);
  } finally {
    rmSync(draft, { force: true });
  }
}
