import { relative, resolve } from 'node:path';
import { type Desk, openDesk } from '../core/approvals/desk.ts';
import type { Core } from '../core/core.ts';
import type { Asker } from '../protocol/approvals.ts';
import { messageOf, Refusal } from '../protocol/errors.ts';
import { type AskOutcome, type AskRequest, changesUnder, type StartRequest } from '../protocol/ghost.ts';
import type { JsonObject } from '../protocol/json.ts';
import type { OpenDryRun } from './dry-run.ts';
import type { DryRuns } from './dry-runs.ts';
import { allowedSchema } from './requests.ts';

type About = { root: string; dryRun: string };

/** How an agent asks for what only the owner may do. */
export interface Asking {
  ask(run: OpenDryRun, request: AskRequest, asker: Asker): Promise<AskOutcome>;
  /** Starts a dry run for an agent. A copy with no confinement needs the owner's yes, and so does any with `mustAsk`. */
  start(request: StartRequest, asker: Asker, mustAsk?: boolean): Promise<OpenDryRun>;
}

const FILES_NAMED = 200;

export function openAsking(core: Core, dryRuns: () => Promise<DryRuns>): Asking {
  /** The work takes longer than the write that approves it, so it follows that write, and a failure shows in the status. */
  function deskFor<Action extends JsonObject>(
    name: string,
    title: string,
    carryOut: (run: OpenDryRun, action: About & Action) => Promise<unknown>,
  ): Desk<About & Action> {
    async function afterApproval(action: About & Action): Promise<void> {
      await core.store.durable();
      const run = (await dryRuns()).get(action.dryRun);
      run.record.failure = await carryOut(run, action).then(() => undefined, messageOf);
      await run.save();
    }
    return openDesk<About & Action>(core, {
      name: `dry_run_${name}`,
      title: ({ root }) => `${title} ${root}`,
      grant({ action }) {
        afterApproval(action).catch((error) =>
          core.log.warn({ err: error }, 'an approved request was not carried out'),
        );
        return undefined;
      },
    });
  }

  const apply = deskFor<{ files: string[]; highRisk: string[]; changes: number; paths: string[]; version: string }>(
    'apply',
    "Apply a dry run's changes to",
    async (run, { paths, version }) => {
      const current = await run.changes();
      if (current.version !== version)
        throw new Error('Nothing was applied: the changes have moved on since the request.');
      const changes = changesUnder(current.changes, paths).map(({ id }) => ({ id }));
      const { conflicts } = await run.apply({ changes, confirmHighRisk: true });
      if (conflicts.length > 0)
        throw new Error(`Changes that conflict with yours were left alone (${conflicts.length}).`);
    },
  );
  const discard = deskFor<{ changes: number; version: string }>(
    'discard',
    'Discard the changes of the dry run of',
    (run, { version }) => run.discard(version),
  );
  const off = deskFor<{ changes: number; discard: boolean; version: string }>(
    'off',
    'Switch off the dry run of',
    (run, action) => run.off({ discard: action.discard, keep: !action.discard && action.changes > 0 }, action.version),
  );
  const verify = deskFor<{ command: string }>('verify', 'Run a test command in the dry run of', (run, { command }) =>
    run.verify({ testCommand: command, approve: command, remember: true }),
  );
  const allow = deskFor<{ hosts: string[]; keys: string[] }>(
    'allow',
    'Allow hosts or keys in the dry run of',
    (run, { hosts, keys }) => {
      const { allowed } = run.record;
      return run.allow(allowedSchema.parse({ hosts: [...allowed.hosts, ...hosts], keys: [...allowed.keys, ...keys] }));
    },
  );
  const start = openDesk<{ root: string; unconfined: boolean }>(core, {
    name: 'dry_run_start',
    title: ({ root, unconfined }) => `Run commands in ${unconfined ? 'an unconfined copy' : 'a dry run'} of ${root}`,
  });

  async function file(run: OpenDryRun, request: AskRequest, asker: Asker): Promise<{ id: string }> {
    const about = { root: run.record.root, dryRun: run.record.id };
    if (request.action === 'verify')
      return verify.ask({ asker, action: { ...about, command: run.testCommand(request.testCommand) } });
    if (request.action === 'allow') {
      return allow.ask({ asker, action: { ...about, hosts: request.hosts ?? [], keys: request.keys ?? [] } });
    }
    const { version, changes: all } = await run.changes();
    const current = { ...about, version, changes: all.length };
    if (request.action === 'discard') return discard.ask({ asker, action: current });
    if (request.action === 'off')
      return off.ask({ asker, action: { ...current, discard: request.discard === true && !request.keep } });
    const paths = (request.paths ?? []).map((path) => relativeTo(about.root, path));
    const changes = changesUnder(all, paths);
    if (changes.length === 0) throw new Refusal('not_found', 'The dry run has no changes.');
    const files = changes.slice(0, FILES_NAMED).map(({ path }) => path);
    const highRisk = changes.filter(({ risk }) => risk === 'high').map(({ path }) => path);
    return apply.ask({ asker, action: { ...current, changes: changes.length, paths, files, highRisk } });
  }

  return {
    async ask(run, request, asker) {
      if (request.action === 'verify' && run.isTestApproved(request.testCommand)) {
        return { verdict: await run.verify({ testCommand: request.testCommand }) };
      }
      return { approvalId: (await file(run, request, asker)).id };
    },
    async start(request, asker, mustAsk = false) {
      core.pause.refuseIfOn();
      const runs = await dryRuns();
      const action = { root: runs.rootFor(request), unconfined: request.unconfined === true };
      if (mustAsk || action.unconfined) await start.require({ asker, action }, { milliseconds: 0 });
      return runs.start(request, asker);
    },
  };
}

function relativeTo(root: string, path: string): string {
  return relative(root, resolve(root, path));
}
