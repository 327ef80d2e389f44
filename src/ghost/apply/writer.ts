import { createHash } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  fchmodSync,
  fchownSync,
  fsync,
  lstatSync,
  mkdirSync,
  openSync,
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
import { movedOn } from '../changes/contents.ts';
import { type Entry, isFolder, isSame, stampOf } from '../changes/entry.ts';
import { ancestorsOf, parentOf } from '../changes/paths.ts';
import type { Tree } from '../changes/tree.ts';

/** What one path holds, and what it is to hold. */
export interface Step {
  path: string;
  from?: Entry;
  to?: Entry;
}

export type Source = (step: Step) => Iterable<Buffer>;

const FILES_SYNCED_TOGETHER = 64;

/** Names the file that is written beside its place. It can be worked out again, to clear up after a crash. */
function stagedName(path: string): string {
  return `.sharelet-${createHash('sha256').update(path).digest('hex').slice(0, 20)}`;
}

/**
 * Takes the steps, which list each folder before what it holds. New files are first written and synced
 * beside their places, so that the visible part is a quick run of renames. Throws if a path is not as expected.
 */
export async function takeSteps(tree: Tree, steps: Step[], source: Source): Promise<void> {
  tree.lookAgain();
  const seen = new Map<string, Stats | undefined>();
  for (const { path, from } of steps) {
    seen.set(path, tree.stat(path));
    if (!isSame(await tree.entry(path), from)) throw movedOn(path);
  }
  const staged = new Map<string, string>();
  await syncEach(steps, async (step) => {
    if (!step.to || isFolder(step.to)) return undefined;
    const folder = ancestorsOf(step.path).findLast((above) => tree.isFolder(above)) ?? '';
    const file = `${tree.at(folder)}/${stagedName(step.path)}`;
    staged.set(step.path, file);
    if (step.to.target === undefined) return stage(tree, file, step, source, seen.get(step.path));
    inFolderOf(file, () => symlinkSync(step.to?.target as string, file));
  });

  /** The owner may save a file at any moment, so each is looked at once more just before it goes. */
  const confirm = (path: string, expected: Stats | undefined): void => {
    const now = lstatSync(tree.at(path), { throwIfNoEntry: false });
    // Replacing one name of a hard link moves the other's ctime.
    const isLinked =
      now && expected && expected.nlink > 1 && now.ino === expected.ino && now.mtimeMs === expected.mtimeMs;
    if (!isLinked && stampOf(now) !== stampOf(expected)) throw movedOn(path);
  };
  for (const { path, from, to } of steps.toReversed()) {
    if (!from || (to && isFolder(from) === isFolder(to))) continue;
    inFolderOf(tree.at(path), () => {
      if (isFolder(from)) return rmdirSync(tree.at(path));
      confirm(path, seen.get(path));
      unlinkSync(tree.at(path));
    });
    seen.delete(path);
  }
  for (const { path, from, to } of steps) {
    if (!to || (isFolder(from) && isFolder(to))) continue;
    inFolderOf(tree.at(path), () => {
      if (isFolder(to)) return mkdirSync(tree.at(path), 0o700);
      confirm(path, seen.get(path));
      const file = staged.get(path) as string;
      inFolderOf(file, () => renameSync(file, tree.at(path)));
    });
  }
  for (const { path, to } of steps.toReversed()) {
    if (isFolder(to)) chmodSync(withoutSymlinks(tree.at(path)), to?.mode as number);
  }
  tree.lookAgain();
  const folders = [...new Set(steps.map(({ path }) => parentOf(path)))].filter((folder) => tree.isFolder(folder));
  await syncEach(folders, async (folder) => openSync(tree.at(folder), 'r'));
}

export function removeStaged(tree: Tree, steps: Step[]): void {
  tree.lookAgain();
  for (const { path } of steps) {
    for (const folder of ['', ...ancestorsOf(path)]) {
      const file = (folder && `${folder}/`) + stagedName(path);
      if (tree.stat(file)) inFolderOf(tree.at(file), () => unlinkSync(tree.at(file)));
    }
  }
}

/** Copies bytes to an open file, and throws unless they are exactly those of the entry. */
export async function copyChecked(
  tree: Tree,
  fd: number,
  chunks: Iterable<Buffer>,
  path: string,
  entry: Entry,
): Promise<void> {
  const hash = createHash('sha256');
  for (const chunk of chunks) {
    hash.update(chunk);
    writeFileSync(fd, chunk);
    await tree.pause();
  }
  if (hash.digest('base64url') !== entry.hash) throw movedOn(path);
}

async function stage(
  tree: Tree,
  file: string,
  step: Step,
  source: Source,
  replaced: Stats | undefined,
): Promise<number> {
  const fd = inFolderOf(file, () => openSync(file, 'wx', 0o600));
  try {
    await copyChecked(tree, fd, source(step), step.path, step.to as Entry);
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
