import { createHash } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  fchmodSync,
  fchownSync,
  fsync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../../platform/contract/errors.ts';
import { giveWay, mapInSlices } from '../../../platform/system/slices.ts';
import { movedOn } from '../changes/contents.ts';
import { type Entry, isFolder, isSame, stampOf } from '../changes/entry.ts';
import { ancestorsOf, childOf, parentOf } from '../changes/paths.ts';
import type { Tree } from '../changes/tree.ts';

/** What one path holds, and what it is to hold. */
export interface Step {
  path: string;
  from?: Entry;
  to?: Entry;
}

export type Source = (step: Step) => Iterable<Buffer>;

export interface Hooks {
  /** The last chance to refuse, once all is staged and nothing is in place. */
  check?(): Promise<void>;
  /** Called once all is in place. If it throws, all is put back. */
  commit?(): Promise<void>;
}

/** The steps failed, and some of those taken could not be put back. */
export class HalfDone extends Error {}

const FILES_SYNCED_TOGETHER = 64;

/** Names the file that is written beside its place. It can be worked out again, to clear up after a crash. */
function stagedName(path: string): string {
  return `.sharelet-${createHash('sha256').update(path).digest('hex').slice(0, 20)}`;
}

/** Names what a path held, while it is kept to be put back. */
function asideName(path: string): string {
  return `${stagedName(path)}-old`;
}

/**
 * Takes all of the steps, which list each folder before what it holds, or none. New files are first written and synced
 * beside their places, and old ones are kept until the end, so that both the visible part and the way back from a
 * failure are a quick run of renames that a full disk does not stop. Throws if a path is not as expected.
 */
export async function takeSteps(tree: Tree, steps: Step[], source: Source, hooks: Hooks = {}): Promise<void> {
  tree.lookAgain();
  const seen = new Map<string, Stats | undefined>();
  for (const { path, from } of steps) {
    seen.set(path, tree.stat(path));
    if (!isSame(await tree.entry(path), from)) throw movedOn(path);
  }
  const removed = new Set(steps.filter(({ to }) => !isFolder(to)).map(({ path }) => path));
  const nearby = new Map(
    await mapInSlices(steps, ({ path }) => {
      const folder = ancestorsOf(path).findLast((above) => tree.isFolder(above) && !removed.has(above));
      return [path, tree.at(folder ?? '')];
    }),
  );
  const moves = new Moves(tree, seen, nearby);
  try {
    await syncEach(steps, async (step) => {
      if (!step.to || isFolder(step.to)) return undefined;
      const file = moves.reserve(step.path);
      if (step.to.target === undefined) return stage(file, step, source, seen.get(step.path));
      inFolderOf(file, () => symlinkSync(step.to?.target as string, file));
    });
    await hooks.check?.();
    await moves.take(steps);
    tree.lookAgain();
    const folders = [...new Set(steps.map(({ path }) => parentOf(path)))];
    await syncEach(folders, async (folder) => (tree.isFolder(folder) ? openSync(tree.at(folder), 'r') : undefined));
    await hooks.commit?.();
  } catch (error) {
    throw (await moves.putBack()) ? error : new HalfDone(messageOf(error));
  } finally {
    await moves.clearUp();
    tree.lookAgain();
  }
}

/** The visible part of some steps, and the way back from each. */
class Moves {
  readonly #waysBack: (() => void)[] = [];
  readonly #spare = new Set<string>();

  constructor(
    private readonly tree: Tree,
    /** What each path held when it was checked. */
    private readonly seen: Map<string, Stats | undefined>,
    /** For each path, the nearest folder above it that is there throughout. */
    private readonly nearby: Map<string, string>,
  ) {}

  /** Where to stage what a path is to hold. */
  reserve(path: string, name = stagedName(path)): string {
    const file = `${this.nearby.get(path)}/${name}`;
    this.#spare.add(file);
    return file;
  }

  async take(steps: Step[]): Promise<void> {
    for (const { path, from, to } of steps.toReversed()) {
      await giveWay();
      if (from && !(to && isFolder(from) === isFolder(to))) this.#remove(path, from);
    }
    for (const { path, from, to } of steps) {
      await giveWay();
      if (to && !isFolder(to)) this.#place(path);
      else if (to && !isFolder(from)) this.#makeFolder(this.tree.at(path));
    }
    for (const { path, from, to } of steps.toReversed()) {
      await giveWay();
      if (!isFolder(to)) continue;
      const folder = withoutSymlinks(this.tree.at(path));
      chmodSync(folder, to?.mode as number);
      this.#waysBack.push(() => chmodSync(withoutSymlinks(folder), isFolder(from) ? (from?.mode as number) : 0o700));
    }
  }

  /** Says whether all is as it was. */
  async putBack(): Promise<boolean> {
    return (await mapInSlices(this.#waysBack.toReversed(), succeeds)).every(Boolean);
  }

  /** A file that cannot be removed now is no reason to call the steps failed. `removeStaged` finds it later. */
  async clearUp(): Promise<void> {
    for (const file of this.#spare) {
      await giveWay();
      succeeds(() => inFolderOf(file, () => unlinkSync(file)));
    }
  }

  #remove(path: string, from: Entry): void {
    const target = this.tree.at(path);
    if (isFolder(from)) {
      inFolderOf(target, () => rmdirSync(target));
      this.#waysBack.push(() => {
        inFolderOf(target, () => mkdirSync(target, 0o700));
        chmodSync(target, from.mode as number);
      });
    } else {
      const aside = this.reserve(path, asideName(path));
      this.#confirm(path);
      move(target, aside);
      this.#waysBack.push(() => {
        if (lstatSync(target, { throwIfNoEntry: false })) throw movedOn(path);
        move(aside, target);
      });
    }
    this.seen.delete(path);
  }

  #makeFolder(target: string): void {
    inFolderOf(target, () => mkdirSync(target, 0o700));
    this.#waysBack.push(() => inFolderOf(target, () => rmdirSync(target)));
  }

  #place(path: string): void {
    const [target, staged, old] = [this.tree.at(path), this.reserve(path), this.seen.get(path)];
    const aside = old && this.reserve(path, asideName(path));
    const placed = lstatSync(staged);
    this.#confirm(path);
    if (aside) inFolderOf(aside, () => keepAside(target, aside, old));
    move(staged, target);
    this.#spare.delete(staged);
    this.#waysBack.push(() => {
      if (!isUnwritten(lstatSync(target), placed)) throw movedOn(path);
      if (aside) move(aside, target);
      else inFolderOf(target, () => unlinkSync(target));
    });
  }

  /** The owner may save a file at any moment, so each is looked at once more just before it goes. */
  #confirm(path: string): void {
    const [now, expected] = [lstatSync(this.tree.at(path), { throwIfNoEntry: false }), this.seen.get(path)];
    // Replacing one name of a hard link moves the other's ctime.
    const isLinked = now && expected && expected.nlink > 1 && isUnwritten(now, expected);
    if (!isLinked && stampOf(now) !== stampOf(expected)) throw movedOn(path);
  }
}

function isUnwritten(now: Stats, before: Stats): boolean {
  return now.ino === before.ino && now.size === before.size && now.mtimeMs === before.mtimeMs;
}

function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

function move(from: string, to: string): void {
  const rename = (): void => renameSync(from, to);
  inFolderOf(from, dirname(from) === dirname(to) ? rename : () => inFolderOf(to, rename));
}

/** Gives a file a second name, so that its first never stands empty. Some disks have no hard links. */
function keepAside(file: string, aside: string, stats: Stats): void {
  if (stats.isSymbolicLink()) symlinkSync(readlinkSync(file, 'buffer'), aside);
  else if (!succeeds(() => linkSync(file, aside))) copyFileSync(file, aside, constants.COPYFILE_EXCL);
}

/** Clears up after a crash. */
export async function removeStaged(tree: Tree, steps: Step[]): Promise<void> {
  tree.lookAgain();
  for (const { path } of steps) {
    const names = [stagedName(path), asideName(path)];
    for (const folder of ['', ...ancestorsOf(path)]) {
      await giveWay();
      for (const file of names.map((name) => childOf(folder, name))) {
        if (tree.stat(file)) inFolderOf(tree.at(file), () => unlinkSync(tree.at(file)));
      }
    }
  }
}

/** Copies bytes to an open file, and throws unless they are exactly those of the entry. */
export async function copyChecked(fd: number, chunks: Iterable<Buffer>, path: string, entry: Entry): Promise<void> {
  const hash = createHash('sha256');
  for (const chunk of chunks) {
    hash.update(chunk);
    writeFileSync(fd, chunk);
    await giveWay();
  }
  if (hash.digest('base64url') !== entry.hash) throw movedOn(path);
}

async function stage(file: string, step: Step, source: Source, replaced: Stats | undefined): Promise<number> {
  const fd = inFolderOf(file, () => openSync(file, 'wx', 0o600));
  try {
    await copyChecked(fd, source(step), step.path, step.to as Entry);
    if (replaced) keepOwner(fd, replaced);
    fchmodSync(fd, step.to?.mode as number);
    return fd;
  } catch (error) {
    closeSync(fd);
    throw error;
  }
}

function keepOwner(fd: number, { uid, gid }: Stats): void {
  try {
    fchownSync(fd, process.getuid?.() === 0 ? uid : -1, gid);
  } catch {
    // Only a member may give a file to a group.
  }
}

/** Syncs and closes what `open` returns, many at a time, so that they share the disk's commits. */
export async function syncEach<T>(items: T[], open: (item: T) => Promise<number | undefined>): Promise<void> {
  for (let start = 0; start < items.length; start += FILES_SYNCED_TOGETHER) {
    const fds: number[] = [];
    try {
      for (const item of items.slice(start, start + FILES_SYNCED_TOGETHER)) {
        await giveWay();
        const fd = await open(item);
        if (fd !== undefined) fds.push(fd);
      }
      const results = await Promise.allSettled(fds.map((fd) => promisify(fsync)(fd)));
      for (const result of results) if (result.status === 'rejected') throw result.reason;
    } finally {
      for (const fd of fds) closeSync(fd);
    }
  }
}

function withoutSymlinks(path: string): string {
  if (realpathSync.native(path) !== path) throw movedOn(path);
  return path;
}

/** Changes an entry of a folder that no symlink leads to, lifting the folder's write protection meanwhile. */
function inFolderOf<T>(path: string, change: () => T): T {
  const folder = withoutSymlinks(dirname(path));
  const { mode } = lstatSync(folder);
  if (mode & 0o200) return change();
  chmodSync(folder, mode | 0o200);
  try {
    return change();
  } finally {
    chmodSync(folder, mode);
  }
}
