import type { FastifyInstance } from 'fastify';
import type { Asker } from '../../platform/approvals/contract/approvals.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { serve } from '../../platform/doors/serve.ts';
import type { Asking } from './asking.ts';
import type { DryRun } from './contract/dry-runs.ts';
import { dryRunRoutes as routes } from './contract/routes.ts';
import type { OpenDryRun } from './dry-run.ts';
import type { DryRuns } from './dry-runs.ts';
import { leavingOf, sendEvents, withPulse } from './long-reply.ts';
import type { Records } from './records.ts';
import { allowedAfter, type Ends } from './schemas.ts';
import type { Judgements } from './signing.ts';

type Load = () => Promise<DryRuns>;

/** An agent gets it masked, and the owner as it is. */
async function shownTo<T>(agent: Asker | undefined, run: OpenDryRun, value: T): Promise<T> {
  return agent ? (await run.masking()).maskDeep(value) : value;
}

/** Only these parts hold what commands wrote. The paths must stay usable. */
async function viewFor(agent: Asker | undefined, run: OpenDryRun): Promise<DryRun> {
  const { blocked, verdict, ...rest } = run.view();
  const written = { blocked, verdict };
  return { ...rest, ...(blocked.length > 0 || verdict ? await shownTo(agent, run, written) : written) };
}

export function ownerRoutes(app: FastifyInstance, dryRuns: Load, records: Records, judgements: Judgements): void {
  const runOf = async ({ id }: { id: string }): Promise<OpenDryRun> => (await dryRuns()).get(id);
  /** For a request that ends the dry run's commands. */
  async function runToStop(params: { id: string }, { ends }: { ends?: Ends }): Promise<OpenDryRun> {
    const run = await runOf(params);
    run.refuseToEndUnless(ends);
    return run;
  }
  sharedRoutes(app, dryRuns, records);
  serve(
    app,
    routes.start,
    async ({ body }, { raw }) => (await withPulse(raw, (await dryRuns()).start(body))).view(),
    judgements.start,
  );
  serve(
    app,
    routes.setAllowed,
    async ({ params, body: { ends, ...allowed } }) => (await runOf(params)).allow(allowed, ends),
    judgements.setAllowed,
  );
  serve(
    app,
    routes.changeAllowed,
    async ({ params, body }) => {
      const run = await runOf(params);
      return run.allow(allowedAfter(body, run.record.allowed), body.ends);
    },
    judgements.changeAllowed,
  );
  serve(app, routes.preview, async ({ params }) => (await runOf(params)).preview(params.change, params.side));
  serve(
    app,
    routes.verify,
    async ({ params, body }, { raw }) => withPulse(raw, (await runOf(params)).verifier.verify(body, leavingOf(raw))),
    judgements.verify,
  );
  serve(
    app,
    routes.apply,
    async ({ params, body }, { raw }) => withPulse(raw, (await runToStop(params, body)).decisions.apply(body)),
    judgements.apply,
  );
  serve(
    app,
    routes.undo,
    async ({ params, body }) => (await runToStop(params, body)).decisions.undo(body.at),
    judgements.undo,
  );
  serve(
    app,
    routes.discard,
    async ({ params, body }) => {
      const run = await runToStop(params, body);
      await run.decisions.discard(body.version);
      return run.view();
    },
    judgements.discard,
  );
  serve(
    app,
    routes.off,
    async ({ params, body }) => (await runToStop(params, body)).decisions.off(body),
    judgements.off,
  );
}

export function agentRoutes(app: FastifyInstance, dryRuns: Load, records: Records, asking: Asking): void {
  sharedRoutes(app, dryRuns, records);
  serve(app, routes.start, async ({ body, request: { agent } }) => viewFor(agent, await asking.start(body, agent)));
  serve(app, routes.blocked, async ({ params, body, request: { agent } }) => {
    (await dryRuns()).get(params.id, agent).noteBlocked('tool', body.target);
    return {};
  });
  serve(app, routes.ask, async ({ params, body, request: { agent } }, { raw }) =>
    asking.ask((await dryRuns()).get(params.id, agent), body, agent, leavingOf(raw)),
  );
}

/** On the owner's door, a request has no agent. */
function sharedRoutes(app: FastifyInstance, dryRuns: Load, records: Records): void {
  const runOf = async ({ id }: { id: string }, agent?: Asker): Promise<OpenDryRun> => (await dryRuns()).get(id, agent);
  serve(app, routes.list, async ({ request: { agent } }) =>
    records.all.length > 0 ? Promise.all((await dryRuns()).all(agent).map((run) => viewFor(agent, run))) : [],
  );
  serve(app, routes.get, async ({ params, request: { agent } }) => viewFor(agent, await runOf(params, agent)));
  serve(app, routes.changes, async ({ params, request: { agent } }) => {
    const run = await runOf(params, agent);
    return shownTo(agent, run, await run.changes());
  });
  serve(app, routes.detail, async ({ params, request: { agent } }) => {
    const run = await runOf(params, agent);
    return shownTo(agent, run, await run.detail(params.change));
  });
  serve(app, routes.run, async ({ params, body, request: { agent } }, reply) =>
    sendEvents(reply, await (await runOf(params, agent)).run(body, !agent)),
  );
  serve(app, routes.input, async ({ params, body, request: { agent } }) => {
    const command = (await runOf(params, agent)).commands.get(params.command);
    if (!command) throw new Refusal('not_found', 'That command has ended.');
    await command.send(body);
    return {};
  });
}
