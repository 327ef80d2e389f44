import type { Context } from '../../../platform/cli/context.ts';
import { messageOf, Refusal } from '../../../platform/contract/errors.ts';
import { type Change, changesUnder, looksAmong } from '../contract/changes.ts';
import type { DryRun } from '../contract/dry-runs.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import { type Found, pathsInRoot } from './find.ts';
import type { Yes } from './running.ts';
import { counted, describeChanges, describeOutcome, describePatch, describeReview, shortId } from './words.ts';

interface ApplyFlags extends Yes {
  reviewed?: string[];
}

async function confirm(context: Context, { yes }: Yes, question: string, otherwise: string): Promise<void> {
  if (yes || (await context.confirm(question))) return;
  throw new Refusal('confirmation_required', `${otherwise} Where there is no terminal to ask at, add --yes.`);
}

export async function diff(
  { context, run, api, params }: Found,
  typed: string[],
  { stat }: { stat?: boolean },
): Promise<void> {
  const changes = changesUnder((await api(dryRunRoutes.changes, { params })).changes, pathsInRoot(run.root, typed));
  context.print(changes, describeChanges(changes) || 'No changes.');
  if (context.json || stat) return;
  // Folded files and a repository's insides are shown when asked for by name, or when their risk is high.
  const looks = looksAmong(changes);
  const lookAt = new Map(looks.map((look) => [look.path, look]));
  const isShown = ({ path, folded, change, risk }: Change): boolean =>
    typed.length > 0 || risk === 'high' || lookAt.has(path) || !(folded || change === 'repository');
  for (const change of changes.filter(isShown)) {
    const patch = describePatch(await api(dryRunRoutes.detail, { params: { ...params, change: change.id } }));
    if (patch) context.print(undefined, `\n${patch}`);
    const look = lookAt.get(change.path);
    if (look?.changes.length === 1) context.print(undefined, describeReview(look));
  }
  for (const look of looks.filter((each) => each.changes.length > 1))
    context.print(undefined, `\n${describeReview(look)}`);
}

/** The changes to files that the owner edited first, which the owner has looked at and wants. `--yes` is no look. */
async function reviewedAmong(
  { context, api, params }: Found,
  changes: Change[],
  { yes, reviewed = [] }: ApplyFlags,
): Promise<Set<Change>> {
  const looks = looksAmong(changes);
  const named = new Map<string, Change[]>([
    ...changes.flatMap((change) => [change.id, shortId([change])].map((id): [string, Change[]] => [id, [change]])),
    ...looks.map((look): [string, Change[]] => [shortId(look.changes), look.changes]),
  ]);
  const unknown = reviewed.find((given) => !named.has(given));
  if (unknown !== undefined) {
    throw new Refusal(
      'conflict',
      `Nothing was applied: ${unknown} is none of these changes as they are now. Look at them again.`,
    );
  }
  const given = reviewed.flatMap((id) => named.get(id) ?? []);
  const wanted = new Set(given.filter(({ conflict }) => conflict === 'edited_first'));
  for (const look of yes || !process.stdin.isTTY ? [] : looks) {
    if (look.changes.every((change) => wanted.has(change))) continue;
    const patch =
      look.changes.length === 1 &&
      describePatch(await api(dryRunRoutes.detail, { params: { ...params, change: look.changes[0].id } }));
    const question = `${patch || describeChanges(look.changes)}\nYou changed ${look.path} after the dry run began, and this may take that back. Include it?`;
    if (await context.confirm(question)) for (const change of look.changes) wanted.add(change);
  }
  return wanted;
}

export async function apply(found: Found, typed: string[], flags: ApplyFlags): Promise<void> {
  const { context, run, api, params } = found;
  const list = await api(dryRunRoutes.changes, { params });
  const changes = changesUnder(list.changes, pathsInRoot(run.root, typed));
  if (changes.length === 0) return context.print({ applied: [], merged: [], conflicts: [] }, 'No changes.');
  const reviewed = await reviewedAmong(found, changes, flags);
  for (const change of reviewed) change.conflict = undefined;
  const high = changes.filter(({ risk }) => risk === 'high').length;
  const question = `${describeChanges(changes)}\nApply ${counted(changes.length)}${high > 0 ? `, ${high} of HIGH RISK,` : ''} to ${run.root}?`;
  await confirm(context, flags, question, 'Nothing was applied.');
  const chosen = changes.map((change) => ({ id: change.id, reviewed: reviewed.has(change) || undefined }));
  const outcome = await api(dryRunRoutes.apply, { params, body: { changes: chosen, confirmHighRisk: true } });
  context.print(outcome, describeOutcome(outcome));
  if (outcome.conflicts.length > 0) process.exitCode = 1;
}

export async function verify({ context, run, api, params }: Found, flags: Yes & { once?: boolean }): Promise<void> {
  const testCommand = process.env.GHOST_RUN_TEST || undefined;
  const verdict = await api(dryRunRoutes.verify, { params, body: { testCommand } }).catch(async (error) => {
    if (!(error instanceof Refusal) || error.code !== 'confirmation_required') throw error;
    const approve = String(error.details.data?.command);
    const shown = JSON.stringify(approve);
    await confirm(
      context,
      flags,
      `Run ${shown} in dry runs of ${run.root}?`,
      `The test command ${shown} is not approved.`,
    );
    return api(dryRunRoutes.verify, { params, body: { testCommand, approve, remember: !flags.once } });
  });
  const banner = { passed: 'PASS', failed: `FAIL (exit code ${verdict.exitCode})`, timed_out: 'FAIL (timed out)' };
  context.print(verdict, `${verdict.log.trimEnd()}\n${banner[verdict.outcome]}: ${verdict.command}`.trimStart());
  if (verdict.outcome !== 'passed') process.exitCode = 1;
}

export async function discard({ context, api, params }: Found, flags: Yes): Promise<void> {
  const list = await api(dryRunRoutes.changes, { params }).catch(async (error) => {
    // This is the way out for a dry run that has lost its files.
    const unlisted = `The changes cannot be listed. ${messageOf(error)}`;
    await confirm(context, flags, `${unlisted}\nDiscard them all for good?`, `Nothing was discarded. ${unlisted}`);
  });
  if (!list) return context.print(await api(dryRunRoutes.discard, { params }), 'Discarded every change.');
  const { version, changes } = list;
  if (changes.length > 0)
    await confirm(context, flags, `Discard ${counted(changes.length)} for good?`, 'Nothing was discarded.');
  context.print(
    await api(dryRunRoutes.discard, { params, body: { version } }),
    `Discarded ${counted(changes.length)}.`,
  );
}

export async function off(found: Found, { keep, discard }: { keep?: boolean; discard?: boolean }): Promise<void> {
  const { context, run, api, params } = found;
  const shown = discard && run.undoable && process.stdin.isTTY ? await askAboutUndo(found, run.undoable) : {};
  const outcome = await api(dryRunRoutes.off, { params, body: { keep, discard, ...shown } }).catch((error) => {
    if (!(error instanceof Refusal) || error.details.data?.changes === undefined) throw error;
    const count = counted(Number(error.details.data?.changes));
    throw new Refusal(
      error.code,
      `The dry run has ${count}. Use "sharelet ghost apply" first, or add --keep or --discard.`,
      error.details,
    );
  });
  const undo = outcome.kept ? ' "sharelet ghost undo" can still take back its last apply.' : '';
  context.print(outcome, keep ? 'The dry run is off. Its changes are kept.' : `The dry run has ended.${undo}`);
}

async function askAboutUndo(
  { context, api, params }: Found,
  { at, changes }: NonNullable<DryRun['undoable']>,
): Promise<{ version?: string; undoAt?: number }> {
  const list = await api(dryRunRoutes.changes, { params }).catch(() => undefined);
  const isGivenUp = await context.confirm(`Also give up the undo of the last apply (${counted(changes)})?`);
  if (list || isGivenUp) return { version: list?.version, undoAt: isGivenUp ? at : undefined };
  throw new Refusal(
    'conflict',
    'Nothing was discarded, as the changes cannot be listed. To keep the undo, use "sharelet ghost discard".',
  );
}
