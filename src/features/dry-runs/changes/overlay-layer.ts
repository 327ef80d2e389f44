import { chmodSync, constants, statSync } from 'node:fs';
import { removeTree } from '../../../platform/system/remove-tree.ts';
import { giveWay } from '../../../platform/system/slices.ts';
import type { Places } from '../places.ts';
import type { Base, Bases } from './bases.ts';
import { dataFilesOf, mainFileOf } from './databases.ts';
import { type Entry, isFolder, isSame, stampOf, timeInStamp } from './entry.ts';
import { gitFolderOf, refsOf } from './git.ts';
import { type Layer, refsNote } from './layer.ts';
import { opacityOf } from './opaque.ts';
import type { OwnerEdits } from './owner-edits.ts';
import { ancestorsOf, groupBy, parentOf } from './paths.ts';
import { type Listed, Tree } from './tree.ts';

const MOUNTED_AT = 'mounted at';

/** The upper layer of an overlay. It holds only what was touched, so no pass here reads the whole real folder. */
export class OverlayLayer implements Layer {
  readonly real: Tree;
  readonly changed: Tree;
  readonly isWholeCopy = false;
  /** Folders that are known not to be opaque, which one can only become by being replaced. */
  readonly #merged = new Set<string>();

  constructor(
    root: string,
    places: Places,
    readonly bases: Bases,
    readonly ownerEdits: OwnerEdits,
  ) {
    this.real = new Tree(root);
    this.changed = new Tree(places.upper);
  }

  async capture(): Promise<boolean> {
    const { real, changed, bases, ownerEdits } = this;
    real.lookAgain();
    changed.lookAgain();
    chmodSync(changed.root, statSync(changed.root).mode | 0o700);
    const found = await changed.walk();
    const covered = new Set<string>();
    const mountedAt = Number(bases.note(MOUNTED_AT));
    const take = (path: string): Promise<void> =>
      bases.take(path, real, async (entry) => ({
        isUncertain: entry && this.#isNewer(path, entry, mountedAt),
        isEdited: await ownerEdits.isEdited(real, path, entry),
      }));
    const takeHidden = async (path: string): Promise<void> =>
      bases.takeAsAbsent(path, !real.stat(path) && (await ownerEdits.isEdited(real, path, undefined)));
    await bases.together(async () => {
      for (const path of bases.paths()) {
        const { entry, stamp, isEdited } = bases.get(path) as Base;
        if (bases.lacks(path)) await take(path);
        // Format 1 saved bases without this mark.
        else if (isEdited === undefined)
          bases.mark(path, { isEdited: !isFolder(entry) && timeInStamp(stamp) > ownerEdits.since });
      }
      const opaque = await this.#opaqueAmong(found);
      for (const { path, isFolder: isStillFolder } of found) {
        await giveWay();
        const isHidden = covered.has(parentOf(path));
        if (!bases.get(path)) await (isHidden ? takeHidden(path) : take(path));
        const base = bases.get(path) as Base;
        if (isHidden || base.covers) covered.add(path);
        else if (isStillFolder ? opaque.has(path) : this.#mayHide(path)) {
          // Only now: whatever appears below it later is the owner's, and was never deleted.
          const below = isFolder(base.entry) ? await real.walk(path) : [];
          for (const each of below) if (!bases.get(each.path)) await take(each.path);
          bases.mark(path, { covers: true });
          covered.add(path);
        }
      }
      const present = new Set(found.map(({ path }) => path));
      for (const path of bases.paths()) {
        if (present.has(path) || (!changed.isWhole && (await changed.entry(path)))) continue;
        if (!bases.get(path)?.entry && !this.#coverOf(path)) bases.drop(path);
      }
      for (const gitFolder of groupBy(present, gitFolderOf).keys()) {
        if (bases.note(refsNote(gitFolder))) continue;
        const { hash, changedAt } = await refsOf(real, gitFolder);
        bases.setNote(refsNote(gitFolder), changedAt > mountedAt ? 'unknown' : hash);
      }
    });
    return real.isWhole && changed.isWhole;
  }

  /** What was touched but not changed, or has been applied, must not go on hiding the owner's later edits. */
  async beforeMount(): Promise<void> {
    const { real, changed, bases } = this;
    real.lookAgain();
    changed.lookAgain();
    const outdated = new Set<string>();
    await bases.together(async () => {
      const paths = bases.paths();
      const dropped: string[][] = [];
      for (const [top, members] of [...groupBy(paths, (path) => this.#coverOf(path) ?? path)].reverse()) {
        if (!(await this.#hidesNews(top, members)) || !(await this.#areUnchanged(members))) continue;
        if (!bases.get(top)?.covers && changed.list(top).some(({ path }) => !outdated.has(path))) continue;
        // The owner's newer pages must not show beside a log of the dry run's, nor the other way round.
        if (!(await this.#areUnchanged(dataFilesOf(mainFileOf(top))))) continue;
        dropped.push(members);
        outdated.add(top);
      }
      for (const [gitFolder, members] of groupBy(paths, gitFolderOf)) {
        if (await this.#areUnchanged(members)) bases.setNote(refsNote(gitFolder), undefined);
      }
      for (const path of dropped.flat()) bases.drop(path);
    });
    // After the commit: a crash must not leave a base with no file, which would read as a deletion.
    for (const path of outdated) await this.#remove(path);
    // The clock is read in whole milliseconds.
    bases.setNote(MOUNTED_AT, String(Date.now() + 1));
    chmodSync(changed.root, statSync(real.root).mode | 0o700);
  }

  async #hidesNews(top: string, members: string[]): Promise<boolean> {
    const { real, changed, bases } = this;
    const covers = bases.get(top)?.covers;
    let hidesNews = false;
    for (const path of members) {
      await giveWay();
      if (stampOf(real.stat(path)) === bases.get(path)?.stamp) continue;
      const [now, after] = [await real.entry(path), await changed.entry(path)];
      if (!isSame(now, after)) hidesNews = true;
      else
        await bases.take(path, real, async (entry) => ({
          isEdited: await this.ownerEdits.isEdited(real, path, entry),
          keptIn: undefined,
        }));
      if (covers && real.list(path).some((each) => !bases.get(each.path))) hidesNews = true;
    }
    return hidesNews;
  }

  async #areUnchanged(paths: string[]): Promise<boolean> {
    for (const path of paths) {
      const base = this.bases.get(path);
      const after = base && (await this.changed.entry(path));
      if (!isSame(base?.entry, after)) return false;
    }
    return true;
  }

  #coverOf(path: string): string | undefined {
    return ancestorsOf(path).find((ancestor) => this.bases.get(ancestor)?.covers);
  }

  #mayHide(path: string): boolean {
    return isFolder(this.bases.get(path)?.entry) || this.real.isFolder(path);
  }

  /** Asked of new folders too: once one is applied, its mark must not pass for a deletion of what the owner adds to it. */
  async #opaqueAmong(found: Listed[]): Promise<Set<string>> {
    const unknown = new Map<string, string>();
    for (const { path, isFolder } of found) {
      if (!isFolder || this.bases.get(path)?.covers || this.#coverOf(path)) continue;
      await giveWay();
      const stats = this.changed.stat(path);
      const identity = `${stats?.ino} ${stats?.birthtimeMs || stats?.ctimeMs} ${path}`;
      if (!this.#merged.has(identity) && (stats?.mode ?? 0) & constants.S_IRUSR) unknown.set(path, identity);
    }
    const opaque = new Set<string>();
    for (const [path, isOpaque] of await opacityOf(this.changed.root, [...unknown.keys()])) {
      if (isOpaque) opaque.add(path);
      else this.#merged.add(unknown.get(path) as string);
    }
    return opaque;
  }

  async #remove(path: string): Promise<void> {
    const parent = this.changed.at(parentOf(path));
    const { mode } = statSync(parent);
    chmodSync(parent, mode | 0o200);
    await removeTree(this.changed.at(path));
    chmodSync(parent, mode);
  }

  #isNewer(path: string, entry: Entry, time: number): boolean {
    if (isFolder(entry)) return false;
    // Moving a folder into place changes only its own ctime, while a new entry in it changes its mtime as well.
    const wasMoved = (folder: string): boolean => {
      const stats = this.real.stat(folder);
      return !stats || (stats.ctimeMs > time && stats.ctimeMs !== stats.mtimeMs);
    };
    return !((this.real.stat(path)?.ctimeMs as number) <= time) || ancestorsOf(path).some(wasMoved);
  }
}
