import type { FastifyRequest } from 'fastify';
import { Refusal } from '../../platform/contract/errors.ts';
import { type Describe, describedBy, type Entries, loosensIf, type Marked } from '../../platform/doors/loosening.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Allowed } from './contract/dry-runs.ts';
import type { OpenDryRun } from './dry-run.ts';
import type { DryRuns } from './dry-runs.ts';
import { isLoan, loanScopeOf } from './loans.ts';
import type { DryRunRecord, Records } from './records.ts';
import { addedTo, deletionsIn, filesIn, highRiskIn, regainedBy } from './request-entries.ts';
import {
  allowedAfter,
  allowedAnewSchema,
  applySchema,
  endingSchema,
  shownOffSchema,
  startSchema,
  verifySchema,
} from './schemas.ts';

export type Marks = Record<
  'start' | 'setAllowed' | 'changeAllowed' | 'verify' | 'apply' | 'undo' | 'discard' | 'off' | 'notes',
  Marked
>;

/** Which of the owner's requests about dry runs need a signature, and what its page says of each. */
export function marksOf(
  { agents }: Pick<Platform, 'agents'>,
  dryRuns: () => Promise<DryRuns>,
  records: Records,
): Marks {
  const idOf = ({ params }: FastifyRequest): string => (params as { id: string }).id;
  const recordOf = (request: FastifyRequest): DryRunRecord | undefined =>
    records.all.find(({ id }) => id === idOf(request));
  const isNoLoan = (request: FastifyRequest): boolean => !isLoan(recordOf(request) ?? {});
  const borrowerOf = (scope: string | undefined): string | undefined =>
    agents.list().find(({ id }) => loanScopeOf(id) === scope)?.name;

  function about(more: (run: OpenDryRun, body: unknown) => Entries | Promise<Entries>): Describe {
    return async (request) => {
      const run = (await dryRuns()).get(idOf(request));
      const { root, agent, scope } = run.record;
      const { ends, ...body } = endingSchema.parse(request.body ?? {});
      return { root, agent: agent?.name ?? borrowerOf(scope), ...(await more(run, body)), ends };
    };
  }

  function allowing(after: (body: unknown, before: Allowed) => Allowed): Marked {
    return loosensIf(
      (request) => {
        const before = recordOf(request)?.allowed ?? { hosts: [], keys: [] };
        return Object.keys(addedTo(before, after(request.body, before))).length > 0;
      },
      about(({ record: { allowed } }, body) => addedTo(allowed, after(body, allowed))),
    );
  }

  function startLoosens({ body }: FastifyRequest): boolean {
    const { root, scope, unconfined } = startSchema.parse(body);
    const isOn = records.all.some((each) => each.root === root && each.scope === scope && each.state === 'on');
    return unconfined === true || (isLoan({ scope }) && !isOn);
  }

  async function describeStart({ body }: FastifyRequest): Promise<Entries> {
    const { scope, ...request } = startSchema.parse(body);
    const root = (await dryRuns()).rootFor(request);
    const agent = borrowerOf(scope);
    return { ...request, root, agent, lent: agent !== undefined, ...regainedBy(records.all, root, scope) };
  }

  return {
    start: loosensIf(startLoosens, describeStart),
    setAllowed: allowing((body) => allowedAnewSchema.parse(body)),
    changeAllowed: allowing(allowedAfter),
    verify: loosensIf(
      ({ body }) => verifySchema.safeParse(body).data?.approve !== undefined,
      about((_run, body) => {
        const { approve, remember = false } = verifySchema.parse(body);
        return { command: approve, save: remember };
      }),
    ),
    apply: describedBy(about(describeApply)),
    undo: describedBy(about((run) => ({ files: run.undoableFiles() }))),
    discard: loosensIf(isNoLoan, about(describeChanges)),
    off: loosensIf(isNoLoan, about(describeOff)),
    notes: describedBy(about(describeChanges)),
  };
}

async function describeChanges(run: OpenDryRun): Promise<Entries> {
  const { changes, version } = await run.changes();
  return { changes: changes.length, files: filesIn(changes), version };
}

async function describeOff(run: OpenDryRun, body: unknown): Promise<Entries> {
  const { keep, discard, version, undoAt } = shownOffSchema.parse(body);
  if (keep || !discard) return { discard: false };
  const { undoable } = run.view();
  const dropsUndo = undoable && (!version || undoAt === undoable.at);
  return { discard, ...(await describeChanges(run)), dropsUndo: dropsUndo || undefined };
}

async function describeApply(run: OpenDryRun, body: unknown): Promise<Entries> {
  const picks = new Map(applySchema.parse(body).changes.map((pick) => [pick.id, pick]));
  const changes = (await run.changes()).changes.filter(({ id }) => picks.has(id));
  if (changes.length < picks.size) {
    throw new Refusal('conflict', 'The changes are no longer the ones that you were shown. Look at them again.');
  }
  function pickedWith(option: 'hunks' | 'reviewed'): string[] | undefined {
    const paths = changes.filter(({ id }) => picks.get(id)?.[option]).map(({ path }) => path);
    return paths.length > 0 ? paths : undefined;
  }
  const [partly, overwrites] = [pickedWith('hunks'), pickedWith('reviewed')];
  return {
    changes: changes.length,
    files: filesIn(changes),
    ...deletionsIn(changes),
    highRisk: highRiskIn(changes),
    partly,
    overwrites,
  };
}
