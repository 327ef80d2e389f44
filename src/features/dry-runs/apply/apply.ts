import { messageOf, Refusal } from '../../../platform/contract/errors.ts';
import { giveWay, mapInSlices } from '../../../platform/system/slices.ts';
import { databaseOf, dataFilesOf, filesOf, holdsSameData } from '../changes/databases.ts';
import { fingerprintOf, isFolder, isSame } from '../changes/entry.ts';
import { gitFolderOf, refsOf } from '../changes/git.ts';
import { isInUse } from '../changes/in-use.ts';
import { type Layer, refsNote } from '../changes/layer.ts';
import type { Listing } from '../changes/listing.ts';
import { groupBy } from '../changes/paths.ts';
import type { ApplyOutcome, UndoOutcome } from '../contract/changes.ts';
import type { ApplyRequest } from '../schemas.ts';
import type { Journal, JournalRecord, JournalStep } from './journal.ts';
import { planApply, someOf } from './plan.ts';
import { HalfDone, removeStaged, type Step, takeSteps } from './writer.ts';

/** What a path of the real folder now holds by our doing. */
interface Written extends Pick<Step, 'path' | 'to'> {
  /** For a step back, the step that it takes back. */
  undone?: Step;
  /** It holds an edit of the owner's. */
  isEdited?: boolean;
  /** As in a base. */
  keptIn?: string;
}

/** Nothing may be running in the dry run. Its files stay as they are, so an undo makes them changes again. */
export async function applyChanges(
  layer: Layer,
  journal: Journal,
  listing: Listing,
  request: ApplyRequest,
): Promise<ApplyOutcome> {
  const { changed, real } = layer;
  const { steps, bytes, beside, outcome } = await planApply(layer, listing, request);
  if (steps.length === 0) return outcome;
  const record: JournalRecord = { at: Date.now(), changes: outcome.applied, steps, beside };
  const source = ({ path }: Step): Iterable<Buffer> =>
    bytes.has(path) ? [bytes.get(path) as Buffer] : changed.chunks(path);
  const written = await mapInSlices(steps, ({ path, to, wasEdited }): Written => {
    const { after, merged, mayRevert } = listing.differences.get(path) ?? {};
    // An owner who has looked and taken the dry run's file whole has no edit left in it.
    const isEdited = wasEdited && !(mayRevert && isSame(to, after));
    return { path, to, isEdited, keptIn: wasEdited && !mayRevert ? fingerprintOf(merged?.entry ?? after) : undefined };
  });
  // What is left of a merged file to apply must then lie on top of the owner's edits.
  const merges = steps.flatMap(({ path }) => {
    const { after, merged } = listing.differences.get(path) ?? {};
    return merged ? [{ path, from: after, to: merged.entry }] : [];
  });
  const mergedBytes = ({ path }: Step): Buffer[] => [listing.differences.get(path)?.merged?.bytes as Buffer];
  try {
    const partial = journal.isPartial() ? journal.latest() : undefined;
    await removeStaged(real, partial?.steps ?? []);
    await removeStaged(changed, merges);
    // A step that is put back moves its file's times, which must not pass for an edit.
    await noteWritten(layer, takenBack(steps));
    const check = (): Promise<void> => refuseIfDatabasesMoved(layer, record);
    const commit = (): Promise<void> =>
      takeSteps(changed, merges, mergedBytes, { commit: () => rebase(layer, written) });
    await journal.apply(record, source, { check, commit }, () => refsAfter(layer, steps));
  } catch (error) {
    for (const { path } of steps) changed.forget(path);
    throw await failureOf('applied', error, layer, journal, steps);
  }
  return outcome;
}

/** Takes back the latest apply. It refuses if that would lose the owner's later edits. */
export async function undoApply(layer: Layer, journal: Journal): Promise<UndoOutcome> {
  const record = journal.latest();
  if (!record) throw new Refusal('not_found', 'There is no apply to undo.');
  try {
    await removeStaged(layer.real, record.steps);
    const { steps, edited } = await journal.stepsBack(record);
    // Newer commits may need the objects that an undo would remove.
    const refs = journal.isPartial() ? {} : await refsAfter(layer, record.steps);
    edited.push(...Object.keys(refs).filter((gitFolder) => refs[gitFolder] !== record.refs?.[gitFolder]));
    const check = (): Promise<void> => refuseIfDatabasesMoved(layer, record);
    await check();
    if (edited.length > 0) {
      const message = `It would lose your later changes to ${someOf(edited)}.`;
      throw new Refusal('conflict', message, { data: { paths: edited } });
    }
    await journal.undo(steps, { check, commit: () => rebase(layer, takenBack(record.steps)) });
  } catch (error) {
    throw await failureOf('undone', error, layer, journal, []);
  }
  return { restored: record.changes };
}

/**
 * Takes back an apply that a crash cut short, or finishes such an undo. It is tried once, as the service starts,
 * and only if the owner has changed none of its files since. Otherwise they stay as they are.
 */
export async function recoverFromCrash(layer: Layer, journal: Journal): Promise<void> {
  const record = journal.open();
  if (!record) return;
  try {
    await removeStaged(layer.real, record.steps);
    const { steps, edited } = await journal.stepsBack(record);
    if (edited.length > 0 && steps.length > 0) return;
    const check = (): Promise<void> => refuseIfDatabasesMoved(layer, record);
    await journal.takeBack(steps, { check, commit: () => rebase(layer, takenBack(record.steps)) });
  } finally {
    await leaveHalfDone(layer, journal);
  }
}

/** Leaves the real folder as an open record left it, with each step that is not taken listed as a change. */
export async function leaveHalfDone(layer: Layer, journal: Journal): Promise<void> {
  const record = journal.open();
  if (!record) return;
  layer.real.lookAgain();
  const untaken: JournalStep[] = [];
  for (const step of record.steps) if (isSame(await layer.real.entry(step.path), step.from)) untaken.push(step);
  await rebase(layer, takenBack(untaken));
  await journal.leavePartial();
}

async function failureOf(
  deed: 'applied' | 'undone',
  error: unknown,
  layer: Layer,
  journal: Journal,
  putBack: JournalStep[],
): Promise<Refusal> {
  const details = error instanceof Refusal ? error.details : {};
  try {
    await leaveHalfDone(layer, journal);
    if (!(error instanceof HalfDone)) await noteWritten(layer, takenBack(putBack));
  } catch {
    // The first failure is the one to report. The next job finds an open record, and tries again.
  }
  const outcome =
    error instanceof HalfDone ? `Only a part may have been ${deed}: look at the changes.` : `Nothing was ${deed}.`;
  return new Refusal('conflict', `${outcome} ${messageOf(error)}`, details);
}

/** A program may have opened one of the record's databases, or left a log beside it. */
async function refuseIfDatabasesMoved({ real }: Layer, { steps, beside = {} }: JournalRecord): Promise<void> {
  real.lookAgain();
  const databases = new Set<string | undefined>();
  for (const { path, from, to } of steps) {
    await giveWay();
    databases.add(await databaseOf(path, [from, to], [real]));
  }
  const paths = new Set(steps.map(({ path }) => path));
  for (const database of [...databases].filter((each) => each !== undefined)) {
    const refusal = (problem: string): Refusal => new Refusal('conflict', problem, { data: { paths: [database] } });
    if (await isInUse(real, filesOf(database)))
      throw refusal(`${database} is in use. Stop the program that has it open.`);
    for (const path of dataFilesOf(database).filter((each) => !paths.has(each))) {
      if (!holdsSameData(await real.entry(path), beside[path]))
        throw refusal(`It would lose your later changes to ${database}.`);
    }
  }
}

function takenBack(steps: JournalStep[]): Written[] {
  return steps.map((step) => ({ path: step.path, to: step.from, isEdited: step.wasEdited, undone: step }));
}

async function noteWritten({ ownerEdits }: Layer, written: Written[]): Promise<void> {
  const files = written.filter(({ path, to }) => !isFolder(to) && !gitFolderOf(path));
  await ownerEdits.noteWritten(files.map(({ path, to, isEdited }) => ({ path, entry: to, isEdited })));
}

/** Makes what was written the bases. A file that the owner has saved again already keeps its old one. */
async function rebase(layer: Layer, written: Written[]): Promise<void> {
  const { real, bases } = layer;
  real.lookAgain();
  await noteWritten(layer, written);
  await bases.atomically(async () => {
    const moved: Written[] = [];
    for (const each of written) {
      const { path, to, undone, isEdited = false, keptIn } = each;
      const base = bases.get(path);
      // On the way back, only bases that the apply had moved go with it.
      if (!base || (undone && !isSame(base.entry, undone.to)) || !isSame(await real.entry(path), to)) continue;
      await bases.take(path, real, (entry) => ({
        isUncertain: !isSame(entry, to),
        isEdited,
        ...(keptIn !== undefined && { keptIn }),
      }));
      moved.push(each);
    }
    for (const [gitFolder, hash] of Object.entries(await refsAfter(layer, moved)))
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
