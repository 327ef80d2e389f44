import { giveWay } from '../../../platform/system/slices.ts';
import type { ConflictReason } from '../contract/changes.ts';
import type { Base } from './bases.ts';
import { compare } from './comparing.ts';
import { type Entry, fileEntry, fingerprintOf, isFolder, isSame } from './entry.ts';
import { isInCache } from './folding.ts';
import { gitFolderOf } from './git.ts';
import type { Layer } from './layer.ts';
import { ancestorsOf } from './paths.ts';
import { isText } from './text.ts';

/** A path that the dry run has changed, and that the real folder does not have that way yet. */
export interface Difference {
  path: string;
  before?: Entry;
  after?: Entry;
  /** In the real folder now. */
  real?: Entry;
  conflict?: ConflictReason;
  /** The owner changed it before the dry run did, so `after` may have been written from an older reading. */
  mayRevert?: boolean;
  /** The file with the owner's edits kept too. */
  merged?: Content;
}

export interface Content {
  entry: Entry;
  bytes: Buffer;
}

/** Each folder before what it holds. */
export async function findDifferences(layer: Layer): Promise<Map<string, Difference>> {
  const { real, changed, bases } = layer;
  real.lookAgain();
  changed.lookAgain();
  const found = new Map<string, Difference>();
  for (const path of bases.paths()) {
    const { entry: before, isUncertain, isEdited, keptIn } = bases.get(path) as Base;
    const after = await changed.entry(path);
    if (isSame(before, after)) continue;
    const difference: Difference = { path, before, after, real: await real.entry(path) };
    const isOwnersToo = !isSame(before, difference.real);
    if (isSame(after, difference.real) || (isOwnersToo && isFolder(after) && isFolder(difference.real))) continue;
    const kinds = [before?.kind, after?.kind, difference.real?.kind];
    const obstacle = ancestorsOf(path).find((above) => !real.isFolder(above));
    if (kinds.includes('unreadable')) difference.conflict = 'unreadable';
    else if (kinds.includes('special')) difference.conflict = 'special_file';
    else if (obstacle && real.stat(obstacle) && !givesWay(found.get(obstacle))) difference.conflict = 'folder_replaced';
    else if (isUncertain) difference.conflict = 'base_unknown';
    else if (isOwnersToo) {
      difference.merged = gitFolderOf(path) ? undefined : await merge(layer, difference, changed.bytesOf(path, after));
      if (!difference.merged) difference.conflict = 'both_changed';
      else if (isSame(difference.merged.entry, difference.real)) continue;
    }
    // Git reads its files afresh, and `refs_moved` guards them.
    const isExempt = gitFolderOf(path) || isFolder(before ?? after) || keptIn === fingerprintOf(after);
    if (isEdited && !isExempt) difference.mayRevert = true;
    const isContested = isOwnersToo || isUncertain || difference.mayRevert;
    if (isContested && isInCache(path) && kinds.every((kind) => !kind || kind === 'file')) continue;
    found.set(path, difference);
  }
  await dropHeldFolders(layer, found);
  return found;
}

function givesWay(difference: Difference | undefined): boolean {
  return isFolder(difference?.after) && !difference?.conflict;
}

/** A folder that holds files of the owner's stays. */
async function dropHeldFolders({ real }: Layer, found: Map<string, Difference>): Promise<void> {
  for (const difference of [...found.values()].reverse()) {
    const { path, after } = difference;
    if (!isFolder(difference.real) || isFolder(after) || difference.conflict) continue;
    await giveWay();
    if (real.list(path).every((each) => found.has(each.path))) continue;
    if (after) difference.conflict = 'both_changed';
    else found.delete(path);
  }
}

/** Joins the owner's edits of a file with the dry run's, which are given as `theirs`. */
export async function merge(
  layer: Layer,
  { path, before, after, real }: Difference,
  theirs?: Buffer,
): Promise<Content | undefined> {
  const [base, ours] = [layer.bases.bytes(path), layer.real.bytesOf(path, real)];
  if (!before || !after || !real || !base || !ours || !theirs) return undefined;
  if (before.mode !== after.mode && before.mode !== real.mode && after.mode !== real.mode) return undefined;
  let bytes: Buffer | undefined;
  if (base.equals(ours) || ours.equals(theirs)) bytes = theirs;
  else if (base.equals(theirs)) bytes = ours;
  else if ([base, ours, theirs].every(isText)) bytes = await compare.merge(base, ours, theirs);
  return bytes && { bytes, entry: fileEntry(bytes, before.mode === after.mode ? real.mode : after.mode) };
}
