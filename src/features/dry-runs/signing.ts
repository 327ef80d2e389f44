import { Refusal } from '../../platform/contract/errors.ts';
import type { Entries } from '../../platform/doors/loosening.ts';
import type { Judgement } from '../../platform/doors/serve.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Allowed } from './contract/dry-runs.ts';
import type { dryRunRoutes } from './contract/routes.ts';
import type { OpenDryRun } from './dry-run.ts';
import type { DryRuns } from './dry-runs.ts';
import { isLoan, loanScopeOf } from './loans.ts';
import type { DryRunRecord, Records } from './records.ts';
import { addedTo, deletionsIn, filesIn, highRiskIn, regainedBy } from './request-entries.ts';
import { type ApplyRequest, allowedAfter, type Ends, type OffRequest } from './schemas.ts';

type Judged = 'start' | 'setAllowed' | 'changeAllowed' | 'verify' | 'apply' | 'undo' | 'discard' | 'off' | 'writeNotes';
export type Judgements = { [Name in Judged]: Judgement<(typeof dryRunRoutes)[Name]> };

/** A request about one dry run. */
type About<Body> = { params: { id: string }; body: Body };

/** Which of the owner's requests about dry runs need a signature, and what its page says of each. */
export function judgementsOf(
  { agents }: Pick<Platform, 'agents'>,
  dryRuns: () => Promise<DryRuns>,
  records: Records,
): Judgements {
  const recordOf = ({ params }: About<unknown>): DryRunRecord | undefined =>
    records.all.find(({ id }) => id === params.id);
  const isNoLoan = (request: About<unknown>): boolean => !isLoan(recordOf(request) ?? {});
  const borrowerOf = (scope: string | undefined): string | undefined =>
    agents.list().find(({ id }) => loanScopeOf(id) === scope)?.name;

  /** Puts the folder, the agent and the commands that would end around a request's own entries. */
  function about<Body>(more: (run: OpenDryRun, body: Body) => Entries | Promise<Entries>) {
    return async ({ params, body }: About<Body>): Promise<Entries> => {
      const run = (await dryRuns()).get(params.id);
      const { root, agent, scope } = run.record;
      const { ends } = (body ?? {}) as { ends?: Ends };
      return { root, agent: agent?.name ?? borrowerOf(scope), ...(await more(run, body)), ends };
    };
  }

  function allowing<Body>(after: (body: Body, before: Allowed) => Allowed) {
    return {
      loosens(request: About<Body>): boolean {
        const before = recordOf(request)?.allowed ?? { hosts: [], keys: [] };
        return Object.keys(addedTo(before, after(request.body, before))).length > 0;
      },
      describe: about(({ record: { allowed } }, body: Body) => addedTo(allowed, after(body, allowed))),
    };
  }

  return {
    start: {
      loosens({ body: { root, scope, unconfined } }) {
        const isOn = records.all.some((each) => each.root === root && each.scope === scope && each.state === 'on');
        return unconfined === true || (isLoan({ scope }) && !isOn);
      },
      async describe({ body: { scope, ...request } }) {
        const root = (await dryRuns()).rootFor(request);
        const agent = borrowerOf(scope);
        return { ...request, root, agent, lent: agent !== undefined, ...regainedBy(records.all, root, scope) };
      },
    },
    setAllowed: allowing((allowed: Allowed) => allowed),
    changeAllowed: allowing(allowedAfter),
    verify: {
      loosens: ({ body }) => body.approve !== undefined,
      describe: about((_run, { approve, remember = false }) => ({ command: approve, save: remember })),
    },
    apply: { describe: about(describeApply) },
    undo: { describe: about((run) => ({ files: run.decisions.undoableFiles() })) },
    discard: { loosens: isNoLoan, describe: about(describeChanges) },
    off: { loosens: isNoLoan, describe: about(describeOff) },
    writeNotes: { describe: about(describeChanges) },
  };
}

async function describeChanges(run: OpenDryRun): Promise<Entries> {
  const { changes, version } = await run.changes();
  return { changes: changes.length, files: filesIn(changes), version };
}

async function describeOff(run: OpenDryRun, { keep, discard, version, undoAt }: OffRequest): Promise<Entries> {
  if (keep || !discard) return { discard: false };
  const { undoable } = run.view();
  const dropsUndo = undoable && (!version || undoAt === undoable.at);
  return { discard, ...(await describeChanges(run)), dropsUndo: dropsUndo || undefined };
}

async function describeApply(run: OpenDryRun, body: ApplyRequest): Promise<Entries> {
  const picks = new Map(body.changes.map((pick) => [pick.id, pick]));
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
