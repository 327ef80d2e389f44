import { relative, resolve } from 'node:path';
import type { Approval, Asker } from '../../platform/approvals/contract/approvals.ts';
import type { ApprovalRequests } from '../../platform/approvals/requests.ts';
import { messageOf, Refusal } from '../../platform/contract/errors.ts';
import type { JsonObject } from '../../platform/contract/json.ts';
import { limits } from '../../platform/contract/limits.ts';
import type { Platform } from '../../platform/platform.ts';
import { changesUnder } from './contract/changes.ts';
import type { AskOutcome } from './contract/dry-runs.ts';
import type { OpenDryRun } from './dry-run.ts';
import type { DryRuns } from './dry-runs.ts';
import { isLoan } from './loans.ts';
import { type Added, deletionsIn, filesIn, highRiskIn, regainedBy } from './request-entries.ts';
import type { AskRequest, StartRequest } from './schemas.ts';
import { allowedAfter } from './schemas.ts';

/** `ends` names the commands that were running when the owner was asked. */
type About = { root: string; dryRun: string; ends?: string[] };

/** How an agent asks for what only the owner may do. */
export interface Asking {
  ask(run: OpenDryRun, request: AskRequest, asker: Asker, signal?: AbortSignal): Promise<AskOutcome>;
  /**
   * Starts a dry run for an agent. A copy with no confinement needs the owner's yes, and so does a loan.
   * A no to a loan stands until the agent means to ask again.
   */
  start(request: StartRequest, asker: Asker, askAgain?: boolean): Promise<OpenDryRun>;
  /** What this asker has lately asked about a dry run, the newest first. */
  requestsOf(run: OpenDryRun, asker: Asker): Approval[];
}

const REQUESTS_LISTED = 10;

export function openAsking(platform: Platform<'approvals'>, dryRuns: () => Promise<DryRuns>): Asking {
  function requestsFor<Action extends JsonObject>(
    name: string,
    title: string,
    carryOut: (run: OpenDryRun, action: About & Action) => Promise<unknown>,
  ): ApprovalRequests<About & Action> {
    return platform.approvals.of<About & Action>({
      name: `dry_run_${name}`,
      title: ({ root }) => `${title} ${root}`,
      async carryOut(action) {
        const run = (await dryRuns()).all().find(({ record }) => record.id === action.dryRun && !record.ended);
        if (!run) throw new Error('Nothing was done: the dry run has ended since the request.');
        const failure = await carryOut(run, action).then(() => undefined, messageOf);
        run.record.failure = failure;
        // What was carried out stays so, even if this cannot be saved.
        await run.save().catch((err) => platform.log.warn({ err }, 'a dry run was not saved'));
        if (failure !== undefined) throw new Error(failure);
      },
    });
  }

  const apply = requestsFor<{
    files: string[];
    highRisk: string[];
    changes: number;
    paths?: string[];
    version: string;
  }>('apply', "Apply a dry run's changes to", async (run, { paths = [], version, ends }) => {
    run.refuseToEndUnless(ends);
    const current = await run.changes();
    if (current.version !== version)
      throw new Error('Nothing was applied: the changes have moved on since the request.');
    const changes = changesUnder(current.changes, paths).map(({ id }) => ({ id }));
    const { applied, conflicts } = await run.decisions.apply({ changes, confirmHighRisk: true });
    if (conflicts.length > 0)
      throw new Error(
        `Applied: ${applied.length}. Changes that conflict with yours were left alone (${conflicts.length}).`,
      );
  });
  const discard = requestsFor<{ files: string[]; changes: number; version: string }>(
    'discard',
    'Discard the changes of the dry run of',
    async (run, { version, ends }) => {
      run.refuseToEndUnless(ends);
      await run.decisions.discard(version);
    },
  );
  const off = requestsFor<{ files?: string[]; changes: number; discard: boolean; lent: boolean; version: string }>(
    'off',
    'Switch off the dry run of',
    async (run, { discard, changes, version, ends }) => {
      run.refuseToEndUnless(ends);
      await run.decisions.off({ discard, keep: !discard && changes > 0, version });
    },
  );
  const verify = requestsFor<{ command: string }>(
    'verify',
    'Run a test command in the dry run of',
    (run, { command }) => run.verifier.verify({ testCommand: command, approve: command, remember: true }),
  );
  const allow = requestsFor<{ hosts: string[]; keys: string[]; show?: string[] }>(
    'allow',
    'Allow hosts, keys or paths in the dry run of',
    async (run, { hosts, keys, show }) =>
      run.allow(allowedAfter({ add: { hosts, keys, paths: show } }, run.record.allowed)),
  );
  const start = platform.approvals.of<{ root: string; unconfined: boolean } & Added>({
    name: 'dry_run_start',
    title: ({ root, unconfined }) => `Run commands in ${unconfined ? 'an unconfined copy' : 'a dry run'} of ${root}`,
  });

  async function file(run: OpenDryRun, request: AskRequest, asker: Asker): Promise<{ id: string }> {
    async function ask<Action extends JsonObject>(
      requests: ApprovalRequests<Action>,
      action: Action,
    ): Promise<{ id: string }> {
      await requests.reportDenial({ asker, action });
      return requests.ask({ asker, action });
    }
    const about = { root: run.record.root, dryRun: run.record.id };
    if (request.action === 'verify')
      return ask(verify, { ...about, command: run.verifier.command(request.testCommand) });
    if (request.action === 'allow') {
      const { hosts = [], keys = [], paths } = request;
      return ask(allow, { ...about, hosts, keys, ...(paths && { show: paths }) });
    }
    const { version, changes: all } = await run.changes();
    const ends = run.running();
    const current = { ...about, version, changes: all.length, ...(ends.length > 0 && { ends }) };
    if (request.action === 'discard') return ask(discard, { ...current, files: filesIn(all) });
    if (request.action === 'off') {
      const discards = request.discard === true && !request.keep;
      const lent = isLoan(run.record);
      return ask(off, { ...current, lent, discard: discards, ...(discards && { files: filesIn(all) }) });
    }
    const paths = (request.paths ?? []).map((path) => relativeTo(about.root, path));
    const changes = changesUnder(all, paths);
    if (changes.length === 0) throw new Refusal('not_found', 'The dry run has no changes.');
    return ask(apply, {
      ...current,
      changes: changes.length,
      ...(paths.length > 0 && { paths }),
      files: filesIn(changes),
      ...deletionsIn(changes),
      highRisk: highRiskIn(changes),
    });
  }

  return {
    async ask(run, request, asker, signal) {
      if (request.action === 'verify' && run.verifier.isApproved(request.testCommand)) {
        return { verdict: await run.verifier.verify({ testCommand: request.testCommand }, signal) };
      }
      return { approvalId: (await file(run, request, asker)).id };
    },
    async start(request, asker, askAgain = false) {
      platform.pause.refuseIfOn();
      const runs = await dryRuns();
      const [root, unconfined] = [runs.rootFor(request), request.unconfined === true];
      if (!isLoan(request) && !unconfined) return runs.start(request, asker);
      const records = runs.all(asker).map(({ record }) => record);
      const asked = { asker, action: { root, unconfined, ...regainedBy(records, root, request.scope) } };
      if (isLoan(request) && start.latest(asked)?.state === 'denied') {
        if (!askAgain) throw new Refusal('denied', 'The owner said no. If they change their mind, call with askAgain.');
        await start.ask(asked);
      }
      return start.use(asked, { milliseconds: 0 }, () => runs.start(request, asker));
    },
    requestsOf: ({ record }, { id }) =>
      [apply, discard, off, verify, allow]
        .flatMap((requests): Approval[] => requests.ofAsker(id, limits.pendingPerAsker) as Approval[])
        .filter(({ action }) => action.dryRun === record.id)
        .sort((a, b) => b.createdAt - a.createdAt)
        .slice(0, REQUESTS_LISTED),
  };
}

function relativeTo(root: string, path: string): string {
  return relative(root, resolve(root, path));
}
