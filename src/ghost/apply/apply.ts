import { messageOf, Refusal } from '../../protocol/errors.ts';
import type { ApplyOutcome, ApplyRequest, UndoOutcome } from '../../protocol/ghost.ts';
import { isSame } from '../changes/entry.ts';
import { gitFolderOf, refsOf } from '../changes/git.ts';
import { type Layer, refsNote } from '../changes/layer.ts';
import type { Listing } from '../changes/listing.ts';
import { groupBy } from '../changes/paths.ts';
import type { Journal, JournalRecord } from './journal.ts';
import { planApply, someOf } from './plan.ts';
import { removeStaged, type Step, takeSteps } from './writer.ts';

/** Nothing may be running in the dry run. Its files stay as they are, so an undo makes them changes again. */
export async function applyChanges(
  layer: Layer,
  journal: Journal,
  listing: Listing,
  request: ApplyRequest,
): Promise<ApplyOutcome> {
  const { steps, bytes, outcome } = await planApply(layer, listing, request);
  if (steps.length === 0) return outcome;
  const source = ({ path }: Step): Iterable<Buffer> =>
    bytes.has(path) ? [bytes.get(path) as Buffer] : layer.changed.chunks(path);
  await journal
    .apply(steps, outcome.applied, source, () => refsAfter(layer, steps))
    .catch((error) => {
      for (const { path } of steps) layer.changed.forget(path);
      throw new Refusal('conflict', `The apply was stopped. ${messageOf(error)}`);
    });
  // What is left of a merged file to apply must now lie on top of the owner's edits.
  const merges = steps.flatMap(({ path }) => {
    const { after, merged } = listing.differences.get(path) ?? {};
    return merged ? [{ path, from: after, to: merged.entry }] : [];
  });
  removeStaged(layer.changed, merges);
  await takeSteps(layer.changed, merges, ({ path }) => [listing.differences.get(path)?.merged?.bytes as Buffer]);
  await rebase(layer, steps);
  return outcome;
}

export async function undoApply(layer: Layer, journal: Journal): Promise<UndoOutcome> {
  const record = journal.latest();
  if (!record) throw new Refusal('not_found', 'There is no apply to undo.');
  const { edited } = await journal.stepsBack(record);
  // Newer commits may need the objects that an undo would remove.
  const refs = await refsAfter(layer, record.steps);
  edited.push(...Object.keys(refs).filter((gitFolder) => refs[gitFolder] !== record.refs?.[gitFolder]));
  if (edited.length > 0) {
    const message = `Nothing was undone, because it would lose your later changes to ${someOf(edited)}.`;
    throw new Refusal('conflict', message, { data: { paths: edited } });
  }
  await journal.reopen();
  await finishTakingBack(layer, journal);
  return { restored: record.changes };
}

/** Ends an undo, or takes back an apply that a crash cut short. */
export function finishTakingBack(layer: Layer, journal: Journal): Promise<void> {
  return journal.takeBack(async ({ steps }: JournalRecord) => {
    layer.real.lookAgain();
    const restored: Step[] = [];
    for (const { path, from, to } of steps) {
      // An apply that was cut short never moved the bases.
      const isRebased = isSame(layer.bases.get(path)?.entry, to);
      if (isRebased && isSame(await layer.real.entry(path), from)) restored.push({ path, to: from });
    }
    await rebase(layer, restored);
  });
}

/** Makes what the steps wrote the bases. A file that the owner has saved again already keeps its old one. */
async function rebase(layer: Layer, steps: Step[]): Promise<void> {
  const { real, bases } = layer;
  real.lookAgain();
  await bases.together(async () => {
    for (const { path, to } of steps) {
      if (!bases.get(path) || !isSame(await real.entry(path), to)) continue;
      await bases.take(path, real, (entry) => !isSame(entry, to));
    }
    for (const [gitFolder, hash] of Object.entries(await refsAfter(layer, steps)))
      bases.setNote(refsNote(gitFolder), hash);
  });
}

async function refsAfter({ real }: Layer, steps: Step[]): Promise<Record<string, string>> {
  const refs: Record<string, string> = {};
  for (const gitFolder of groupBy(steps, ({ path }) => gitFolderOf(path)).keys()) {
    refs[gitFolder] = (await refsOf(real, gitFolder)).hash;
  }
  return refs;
}
