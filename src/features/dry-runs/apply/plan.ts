import { Refusal } from '../../../platform/contract/errors.ts';
import { giveWay, mapInSlices } from '../../../platform/system/slices.ts';
import { compare } from '../changes/comparing.ts';
import type { Item } from '../changes/contents.ts';
import { bytesOfSide, hunksOf } from '../changes/contents.ts';
import { dataFilesOf } from '../changes/databases.ts';
import { type Content, type Difference, merge } from '../changes/differences.ts';
import { type Entry, fileEntry, isFolder } from '../changes/entry.ts';
import type { Layer } from '../changes/layer.ts';
import type { Listing } from '../changes/listing.ts';
import { ancestorsOf, byPath } from '../changes/paths.ts';
import type { ApplyOutcome } from '../contract/changes.ts';
import type { ApplyRequest } from '../schemas.ts';
import type { JournalStep } from './journal.ts';

export interface Plan {
  /** Each folder before what it holds. */
  steps: JournalStep[];
  /** By path, where the bytes to write are not those of the dry run's file. */
  bytes: Map<string, Buffer>;
  /** By path, what the files of its databases hold that no step writes. */
  beside: Record<string, Entry | undefined>;
  outcome: ApplyOutcome;
}

type Chosen = Item & { hunks?: number[] };

/** Throws unless each chosen change is current, and each high risk is confirmed. */
export function chosenItems(listing: Listing, { changes, confirmHighRisk }: ApplyRequest): Chosen[] {
  const chosen = [...new Map(changes.map((each) => [each.id, each])).values()].map(({ id, hunks, reviewed }) => {
    const item = listing.items.get(id);
    if (reviewed && item?.change.conflict === 'edited_first')
      return { ...item, hunks, change: { ...item.change, conflict: undefined } };
    if (item) return { ...item, hunks };
    throw new Refusal('conflict', 'The changes are no longer the ones that you were shown. Look at them again.');
  });
  const paths = chosen
    .filter(({ change }) => change.risk === 'high' && !change.conflict)
    .map(({ change }) => change.path);
  if (paths.length === 0 || confirmHighRisk) return chosen;
  throw new Refusal('confirmation_required', `Confirm the high risk of ${someOf(paths)}.`, { data: { paths } });
}

/** The first few paths and a count of the rest, for a message. */
export function someOf(paths: string[]): string {
  return paths.slice(0, 5).join(', ') + (paths.length > 5 ? ` and ${paths.length - 5} more` : '');
}

/** Works out what an apply would write, and which changes conflict. It changes nothing. */
export async function planApply(layer: Layer, listing: Listing, request: ApplyRequest): Promise<Plan> {
  const { real, changed } = layer;
  const bytes = new Map<string, Buffer>();
  const targets = new Map<string, Entry | undefined>();
  const conflicts = new Map<Item, ApplyOutcome['conflicts'][number]['conflict']>();
  const chosen = chosenItems(listing, request);
  for (const item of chosen) {
    await giveWay();
    const content = item.hunks && !item.change.conflict ? await contentWithHunks(layer, item) : item.parts[0]?.merged;
    if (item.change.conflict || (item.hunks && !content)) conflicts.set(item, item.change.conflict ?? 'both_changed');
    else if (content) {
      bytes.set(item.change.path, content.bytes);
      targets.set(item.change.path, content.entry);
    } else for (const { path, after } of item.parts) targets.set(path, after);
  }

  const leaves = (path: string): boolean =>
    targets.has(path) ? !targets.get(path) : isEmptied(path) && !listing.differences.get(path)?.after;
  /** Whether a deleted folder loses all that it holds. */
  const isEmptied = (path: string): boolean => {
    const inside = real.isFolder(path) && listing.differences.has(path) ? real.list(path) : [];
    return inside.length > 0 && inside.every((each) => leaves(each.path));
  };
  /** A file cannot take the place of a folder that is not empty, nor go below what is no folder. */
  const hasRoom = ({ path, after, real: now }: Difference): boolean =>
    !after ||
    ((!isFolder(now) || isFolder(after) || real.list(path).every((each) => leaves(each.path))) &&
      ancestorsOf(path).every((above) => real.isFolder(above) || !real.stat(above) || isFolder(targets.get(above))));
  // Leaving one change out can take the room of another.
  for (let count = -1; count < conflicts.size; ) {
    count = conflicts.size;
    const crowded = await mapInSlices(chosen, (each) => (conflicts.has(each) || each.parts.every(hasRoom) ? [] : each));
    for (const item of crowded.flat()) {
      conflicts.set(item, 'folder_replaced');
      for (const { path } of item.parts) targets.delete(path);
    }
  }

  const steps: JournalStep[] = await mapInSlices(targets, ([path, to]) => {
    const { real: from, merged } = listing.differences.get(path) as Difference;
    const wasEdited = Boolean(merged || layer.bases.get(path)?.isEdited);
    return { path, from, to, ...(wasEdited && { wasEdited }) };
  });
  const [above, needed] = [new Set<string>(), new Set<string>()];
  for (const [path, to] of targets) {
    await giveWay();
    for (const folder of ancestorsOf(path)) {
      above.add(folder);
      if (to) needed.add(folder);
    }
  }
  for (const path of above) {
    await giveWay();
    if (targets.has(path)) continue;
    if (needed.has(path) && !real.isFolder(path)) steps.push({ path, to: await changed.entry(path) });
    else if (leaves(path)) steps.push({ path, from: await real.entry(path) });
  }
  const applied = chosen.filter((item) => !conflicts.has(item)).map(({ change }) => change);
  const beside: Plan['beside'] = {};
  for (const { change } of chosen.filter((item) => item.isDatabase && !conflicts.has(item))) {
    for (const path of dataFilesOf(change.path)) if (!targets.has(path)) beside[path] = await real.entry(path);
  }
  const outcome = {
    applied: applied.map(({ path }) => path),
    merged: applied.filter(({ merges }) => merges).map(({ path }) => path),
    conflicts: [...conflicts].map(([{ change }, conflict]) => ({ path: change.path, conflict })),
  };
  return { steps: steps.sort(byPath), bytes, beside, outcome };
}

async function contentWithHunks(
  layer: Layer,
  { change, parts, isDatabase, hunks: indexes = [] }: Chosen,
): Promise<Content | undefined> {
  const part = parts[0] as Difference;
  const all = change.change === 'modified' && !isDatabase ? await hunksOf(layer, part) : [];
  if (indexes.some((index) => index >= all.length)) {
    throw new Refusal('invalid_request', `${change.path} has no such hunk to choose.`);
  }
  const [before, after] = [bytesOfSide(layer, part, 'before'), bytesOfSide(layer, part, 'after')] as [Buffer, Buffer];
  const wanted = new Set(indexes);
  const bytes = await compare.withHunks(
    before,
    after,
    all.filter((_, index) => wanted.has(index)),
  );
  return part.merged ? merge(layer, part, bytes) : { bytes, entry: fileEntry(bytes, part.after?.mode) };
}
