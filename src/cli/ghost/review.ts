import { Refusal } from '../../protocol/errors.ts';
import {
  type ApplyOutcome,
  type ChangeDetail,
  type ChangeList,
  changesUnder,
  type Verdict,
} from '../../protocol/ghost.ts';
import type { Context } from '../context.ts';
import { type Found, pathsInRoot } from './find.ts';
import { counted, describeChanges, describeOutcome, describePatch } from './words.ts';

export interface Yes {
  yes?: boolean;
}

async function confirm(context: Context, { yes }: Yes, question: string, otherwise: string): Promise<void> {
  if (yes || (await context.confirm(question))) return;
  throw new Refusal('confirmation_required', `${otherwise} Where there is no terminal to ask at, add --yes.`);
}

export async function diff(
  { context, run, call }: Found,
  typed: string[],
  { stat }: { stat?: boolean },
): Promise<void> {
  const changes = changesUnder((await call<ChangeList>('GET', '/changes')).changes, pathsInRoot(run.root, typed));
  context.print(changes, describeChanges(changes) || 'No changes.');
  if (context.json || stat) return;
  // Folded files and a repository's insides are shown when asked for by name, or when their risk is high.
  const isShown = ({ folded, change, risk }: (typeof changes)[number]): boolean =>
    typed.length > 0 || risk === 'high' || !(folded || change === 'repository');
  for (const { id } of changes.filter(isShown)) {
    const patch = describePatch(await call<ChangeDetail>('GET', `/changes/${id}`));
    if (patch) context.print(undefined, `\n${patch}`);
  }
}

export async function apply({ context, run, call }: Found, typed: string[], flags: Yes): Promise<void> {
  const list = await call<ChangeList>('GET', '/changes');
  const changes = changesUnder(list.changes, pathsInRoot(run.root, typed));
  if (changes.length === 0) return context.print({ applied: [], merged: [], conflicts: [] }, 'No changes.');
  const high = changes.filter(({ risk }) => risk === 'high').length;
  const question = `${describeChanges(changes)}\nApply ${counted(changes.length)}${high > 0 ? `, ${high} of HIGH RISK,` : ''} to ${run.root}?`;
  await confirm(context, flags, question, 'Nothing was applied.');
  const outcome = await call<ApplyOutcome>('POST', '/apply', {
    changes: changes.map(({ id }) => ({ id })),
    confirmHighRisk: true,
  });
  context.print(outcome, describeOutcome(outcome));
  if (outcome.conflicts.length > 0) process.exitCode = 1;
}

export async function verify({ context, run, call }: Found, flags: Yes & { once?: boolean }): Promise<void> {
  const testCommand = process.env.GHOST_RUN_TEST || undefined;
  const verdict = await call<Verdict>('POST', '/verify', { testCommand }).catch(async (error) => {
    if (!(error instanceof Refusal) || error.code !== 'confirmation_required') throw error;
    const approve = String(error.details.data?.command);
    const shown = JSON.stringify(approve);
    await confirm(
      context,
      flags,
      `Run ${shown} in dry runs of ${run.root}?`,
      `The test command ${shown} is not approved.`,
    );
    return call<Verdict>('POST', '/verify', { testCommand, approve, remember: !flags.once });
  });
  const banner = { passed: 'PASS', failed: `FAIL (exit code ${verdict.exitCode})`, timed_out: 'FAIL (timed out)' };
  context.print(verdict, `${verdict.log.trimEnd()}\n${banner[verdict.outcome]}: ${verdict.command}`.trimStart());
  if (verdict.outcome !== 'passed') process.exitCode = 1;
}

export async function discard({ context, call }: Found, flags: Yes): Promise<void> {
  const { version, changes } = await call<ChangeList>('GET', '/changes');
  if (changes.length > 0)
    await confirm(context, flags, `Discard ${counted(changes.length)} for good?`, 'Nothing was discarded.');
  context.print(await call('POST', '/discard', { version }), `Discarded ${counted(changes.length)}.`);
}

export async function off(
  { context, call }: Found,
  { keep, discard }: { keep?: boolean; discard?: boolean },
): Promise<void> {
  const outcome = await call<{ kept: boolean }>('POST', '/off', { keep, discard }).catch((error) => {
    if (!(error instanceof Refusal) || error.code !== 'confirmation_required') throw error;
    const count = counted(Number(error.details.data?.changes));
    throw new Refusal(
      error.code,
      `The dry run has ${count}. Use "sharelet ghost apply" first, or add --keep or --discard.`,
      error.details,
    );
  });
  context.print(outcome, outcome.kept ? 'The dry run is off. Its changes are kept.' : 'The dry run has ended.');
}
