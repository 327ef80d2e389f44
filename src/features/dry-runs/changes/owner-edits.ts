import { readFileSync } from 'node:fs';
import { exists } from '../../../platform/system/exists.ts';
import { writePrivateFile, writePrivateJson } from '../../../platform/system/private-file.ts';
import { giveWay, mapInSlices } from '../../../platform/system/slices.ts';
import type { Places } from '../places.ts';
import { type Entry, fingerprintOf, isFolder, stampOf } from './entry.ts';
import { ancestorsOf, childOf } from './paths.ts';
import { Tree } from './tree.ts';

interface Folder {
  stamp: string;
  /** Its inode when the dry run began. Absent if it appeared later. */
  inode?: number;
  /** Every name that it has been seen to hold, joined by slashes. */
  names: string;
  /** It changed before it was first listed, or could not be listed, so names may be missing. */
  isIncomplete?: boolean;
}

/** In place of a fingerprint: the file holds an edit of the owner's, whatever was applied to it since. */
const EDITED = 'edited';
/** Surveys of many folders are spaced, so that they take about one part in this many of the time. */
const SURVEY_SHARE = 20;
const MANY_FOLDERS = 200;

/**
 * Tells which real files the owner has changed since the dry run began. An agent may have read one before that,
 * and written it whole afterwards. Change times show edits, a survey of names shows deletions, and a record of
 * what applies and undos wrote keeps those from counting. All of it outlasts a discard.
 */
export class OwnerEdits {
  /** By path, the fingerprint of what an apply or an undo left there. */
  readonly #written: Map<string, string>;
  #folders: Map<string, Folder> | undefined;
  #surveying: Promise<void> | undefined;
  #restsUntil = 0;
  #isClosed = false;

  constructor(
    private readonly root: string,
    private readonly places: Places,
    readonly since: number,
  ) {
    this.#written = readMap(places.written) ?? new Map();
  }

  /** `entry` is what the real folder has at the path, read just before. */
  async isEdited(real: Tree, path: string, entry: Entry | undefined): Promise<boolean> {
    if (isFolder(entry)) return false;
    if (this.#written.has(path)) return this.isEditedInCopy(path, entry);
    if (entry && this.#isNewer(real, path)) return true;
    const above = ['', ...ancestorsOf(path)];
    if (!above.some((folder) => this.#isNewer(real, folder))) return false;
    const folders = await this.#surveyed();
    if (entry) return above.some((folder) => this.#wasMovedIn(real, folder, folders.get(folder)));
    const listed = above.findLast((folder) => folders.has(folder)) as string;
    const { names, isIncomplete } = folders.get(listed) as Folder;
    if (listed === above.at(-1) && `/${names}/`.includes(`/${path.slice(path.lastIndexOf('/') + 1)}/`)) return true;
    return isIncomplete === true && this.#isNewer(real, above.findLast((folder) => real.isFolder(folder)) as string);
  }

  /** Whether the edit came before the copy was made, as `entry` is the copy's. Later ones never show inside. */
  isEditedInCopy(path: string, entry: Entry | undefined): boolean {
    return this.#written.has(path) && this.#written.get(path) !== fingerprintOf(entry);
  }

  /** Notes the edits that a new copy, which holds these paths, takes in. */
  async noteCopy(paths: Iterable<string>): Promise<void> {
    const real = new Tree(this.root);
    const all = new Set(paths);
    await this.#surveying;
    for (const [folder, { names }] of await this.#surveyed()) {
      for (const name of names ? names.split('/') : []) all.add(childOf(folder, name));
    }
    const edited: string[] = [];
    for (const path of all) {
      await giveWay();
      const stats = real.stat(path);
      if (this.#written.has(path) || stats?.isDirectory()) continue;
      if (await this.isEdited(real, path, stats && { kind: 'file' })) edited.push(path);
    }
    await this.noteWritten(edited.map((path) => ({ path, isEdited: true })));
  }

  /** `isEdited` says that the entry still holds an edit of the owner's. */
  async noteWritten(files: { path: string; entry?: Entry; isEdited?: boolean }[]): Promise<void> {
    if (files.length === 0) return;
    const notes = await mapInSlices(
      files,
      ({ path, entry, isEdited }) => [path, isEdited ? EDITED : fingerprintOf(entry)] as const,
    );
    await writePrivateJson(this.places.written, [...new Map([...this.#written, ...notes])]);
    for (const [path, fingerprint] of notes) this.#written.set(path, fingerprint);
  }

  /** Lists the real folder's names in the background. After a failure, whoever needs them tries again. */
  surveySoon(): void {
    if (performance.now() < this.#restsUntil) return;
    this.#surveying ??= this.#survey()
      .catch(() => {})
      .finally(() => {
        this.#surveying = undefined;
      });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#surveying;
  }

  async #surveyed(): Promise<Map<string, Folder>> {
    if (!this.#folders) await this.#surveying;
    if (!this.#folders) await this.#survey();
    return this.#folders as Map<string, Folder>;
  }

  async #survey(): Promise<void> {
    const start = performance.now();
    const real = new Tree(this.root);
    const earlier = this.#folders ?? readMap<Folder>(this.places.names);
    const folders = new Map(earlier);
    const queue = new Set(['', ...folders.keys()]);
    let hasNews = false;
    for (const path of queue) {
      await giveWay();
      if (this.#isClosed) return;
      const [known, stats] = [folders.get(path), real.stat(path)];
      if (known && (known.stamp === stampOf(stats) || !stats?.isDirectory())) continue;
      const names = new Set(known?.names ? known.names.split('/') : []);
      real.lookAgain();
      for (const each of real.list(path)) {
        names.add(each.path.slice(each.path.lastIndexOf('/') + 1));
        if (each.isFolder) queue.add(each.path);
      }
      const isIncomplete = !real.isWhole || (!earlier && (!stats || this.#isNewer(real, path)));
      const first = { inode: earlier ? undefined : stats?.ino, ...(isIncomplete && { isIncomplete }) };
      folders.set(path, { ...(known ?? first), stamp: stampOf(stats), names: [...names].join('/') });
      hasNews = true;
    }
    if (hasNews) writePrivateFile(this.places.names, JSON.stringify([...folders]));
    this.#folders = folders;
    if (folders.size >= MANY_FOLDERS) this.#restsUntil = start + (performance.now() - start) * SURVEY_SHARE;
  }

  #isNewer(real: Tree, path: string): boolean {
    return (real.stat(path)?.ctimeMs ?? 0) > this.since;
  }

  /** The files of a folder that was moved into place keep their old times. */
  #wasMovedIn(real: Tree, path: string, known: Folder | undefined): boolean {
    const stats = real.stat(path);
    if (!stats || stats.ctimeMs <= this.since) return false;
    return stats.ino !== known?.inode || (known.isIncomplete === true && stats.ctimeMs !== stats.mtimeMs);
  }
}

function readMap<Value>(file: string): Map<string, Value> | undefined {
  return exists(file) ? new Map(JSON.parse(readFileSync(file, 'utf8'))) : undefined;
}
