import { execFile } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { promisify } from 'node:util';
import { messageOf, Refusal } from '../../../platform/contract/errors.ts';
import { writePrivateFile } from '../../../platform/system/private-file.ts';
import { removeTree } from '../../../platform/system/remove-tree.ts';
import { giveWay } from '../../../platform/system/slices.ts';
import type { Places } from '../places.ts';
import type { Bases } from './bases.ts';
import { isSame, stampOf } from './entry.ts';
import { gitFolderOf, refsOf } from './git.ts';
import { type Layer, refsNote } from './layer.ts';
import type { OwnerEdits } from './owner-edits.ts';
import { ancestorsOf, groupBy } from './paths.ts';
import { Tree } from './tree.ts';

/** A whole copy. An untouched twin supplies the bases, so they are always certain. */
export class CopyLayer implements Layer {
  readonly real: Tree;
  readonly changed: Tree;
  readonly isWholeCopy = true;
  readonly #original: Tree;
  readonly #stamps: Map<string, string>;

  constructor(
    root: string,
    places: Places,
    readonly bases: Bases,
    readonly ownerEdits: OwnerEdits,
  ) {
    this.real = new Tree(root);
    this.changed = new Tree(places.copy);
    this.#original = new Tree(places.original);
    this.#stamps = new Map(JSON.parse(readFileSync(places.stamps, 'utf8')));
  }

  async capture(): Promise<boolean> {
    const { bases, changed, ownerEdits } = this;
    const original = this.#original;
    original.lookAgain();
    chmodSync(changed.root, statSync(changed.root).mode | 0o700);
    const now = await stampsOf(changed);
    await bases.together(async () => {
      for (const path of new Set([...now.keys(), ...this.#stamps.keys()])) {
        if (!bases.lacks(path) || now.get(path) === this.#stamps.get(path)) continue;
        // In a restored backup every stamp is new, and saving every file as a base would make a third copy.
        if (!bases.get(path) && isSame(await original.entry(path), await changed.entry(path))) continue;
        await bases.take(path, original, (entry) => ({ isEdited: ownerEdits.isEditedInCopy(path, entry) }));
      }
      for (const gitFolder of groupBy(bases.paths(), gitFolderOf).keys()) {
        if (bases.note(refsNote(gitFolder))) continue;
        bases.setNote(refsNote(gitFolder), (await refsOf(original, gitFolder)).hash);
      }
    });
    return original.isWhole && changed.isWhole;
  }

  async beforeMount(): Promise<void> {}
}

/** Blocks are shared where the disk can do that. Hard links never are, as a write would reach through one. */
export async function makeCopy(root: string, places: Places, ownerEdits: OwnerEdits): Promise<void> {
  await removeTree(places.stamps, places.original, places.copy);
  const flags = process.platform === 'darwin' ? ['-RPpc'] : ['-RP', '--preserve=mode,timestamps', '--reflink=auto'];
  try {
    await promisify(execFile)('cp', [...flags, root, places.original]);
    await promisify(execFile)('cp', [...flags, places.original, places.copy]);
  } catch (error) {
    await removeTree(places.original, places.copy);
    const cause = (error as { stderr?: string }).stderr?.split('\n')[0] || messageOf(error);
    throw new Refusal('conflict', `The folder cannot be copied whole: ${cause}`);
  }
  const stamps = await stampsOf(new Tree(places.copy));
  await ownerEdits.noteCopy(stamps.keys());
  writePrivateFile(places.stamps, JSON.stringify([...stamps]));
}

/** Repeats an overlay's changes in a fresh copy, under the same bases. Nothing may be running. */
export async function carryOver({ changed, bases }: Layer, places: Places): Promise<void> {
  const copy = new Tree(places.copy);
  await bases.together(async () => {
    // The owner's new files below a deleted folder leave the copy with it, and are no deletion of the dry run's.
    for (const { path } of await copy.walk()) {
      if (!bases.get(path) && ancestorsOf(path).some((above) => bases.get(above)?.covers)) bases.takeAsAbsent(path);
    }
  });
  changed.lookAgain();
  const folderModes: [string, number][] = [];
  for (const path of bases.paths()) {
    await giveWay();
    copy.lookAgain();
    const [stats, there, target] = [changed.stat(path), copy.stat(path), copy.at(path)];
    if (there && !(stats?.isDirectory() && there.isDirectory())) await removeTree(target);
    if (stats?.isDirectory()) {
      mkdirSync(target, { recursive: true });
      chmodSync(target, 0o700);
      folderModes.push([target, stats.mode]);
    } else if (stats?.isSymbolicLink()) symlinkSync(readlinkSync(changed.at(path)), target);
    else if (stats?.isFile()) {
      copyFileSync(changed.at(path), target);
      utimesSync(target, stats.atime, stats.mtime);
    }
  }
  if (!changed.isWhole) throw new Refusal('conflict', 'A closed folder of the dry run cannot be carried into a copy.');
  for (const [folder, mode] of folderModes.reverse()) chmodSync(folder, mode);
}

async function stampsOf(tree: Tree): Promise<Map<string, string>> {
  tree.lookAgain();
  const stamps = new Map<string, string>();
  for (const { path } of await tree.walk()) {
    await giveWay();
    stamps.set(path, stampOf(tree.stat(path)));
  }
  return stamps;
}
