import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Refusal } from '../../platform/contract/errors.ts';
import { loosensNothing } from '../../platform/doors/loosening.ts';
import type { Asking } from './asking.ts';
import type { RunningCommand } from './confine/session.ts';
import type { CommandEvent } from './contract/commands.ts';
import type { DryRun } from './contract/dry-runs.ts';
import type { OpenDryRun } from './dry-run.ts';
import type { DryRuns } from './dry-runs.ts';
import { leavingOf, withPulse } from './long-reply.ts';
import type { Records } from './records.ts';
import {
  allowedAfter,
  allowedAnewSchema,
  applySchema,
  askSchema,
  commandSchema,
  endingSchema,
  inputSchema,
  shownOffSchema,
  startSchema,
  undoSchema,
  verifySchema,
} from './schemas.ts';
import type { Marks } from './signing.ts';

type Load = () => Promise<DryRuns>;
type Params = Record<'id' | 'change' | 'side' | 'command', string>;

const APPLY_BODY_BYTES = 32 * 1024 * 1024;
const paramsOf = (request: FastifyRequest): Params => request.params as Params;

/** On the owner's door, a request has no agent. */
async function runOf(dryRuns: Load, request: FastifyRequest): Promise<OpenDryRun> {
  return (await dryRuns()).get(paramsOf(request).id, request.agent);
}

/** An agent gets it masked, and the owner as it is. */
async function shownTo<T>({ agent }: FastifyRequest, run: OpenDryRun, value: T): Promise<T> {
  return agent ? (await run.masking()).maskDeep(value) : value;
}

/** Only these parts hold what commands wrote. The paths must stay usable. */
async function viewFor(request: FastifyRequest, run: OpenDryRun): Promise<DryRun> {
  const { blocked, verdict, ...rest } = run.view();
  const written = { blocked, verdict };
  return { ...rest, ...(blocked.length > 0 || verdict ? await shownTo(request, run, written) : written) };
}

export function ownerRoutes(app: FastifyInstance, dryRuns: Load, records: Records, marks: Marks): void {
  const run = (request: FastifyRequest): Promise<OpenDryRun> => runOf(dryRuns, request);
  /** For a request that ends the dry run's commands. What is left of its body is the request proper. */
  async function runToStop(request: FastifyRequest): Promise<OpenDryRun> {
    const { ends, ...rest } = endingSchema.parse(request.body ?? {});
    const found = await run(request);
    found.refuseToEndUnless(ends);
    request.body = rest;
    return found;
  }
  sharedRoutes(app, dryRuns, records);
  app.post('/ghost', marks.start, async ({ body }, { raw }) =>
    (await withPulse(raw, (await dryRuns()).start(startSchema.parse(body)))).view(),
  );
  app.put('/ghost/:id/allowed', marks.setAllowed, async (request) => {
    const found = await run(request);
    const { ends, ...allowed } = allowedAnewSchema.parse(request.body);
    await found.allow(allowed, ends);
    return found.view();
  });
  app.patch('/ghost/:id/allowed', marks.changeAllowed, async (request) => {
    const found = await run(request);
    await found.allow(allowedAfter(request.body, found.record.allowed), endingSchema.parse(request.body).ends);
    return found.view();
  });
  app.get('/ghost/:id/changes/:change/:side', async (request) => {
    const { change, side } = paramsOf(request);
    return (await run(request)).preview(change, z.enum(['before', 'after']).parse(side));
  });
  app.post('/ghost/:id/verify', marks.verify, async (request, { raw }) =>
    withPulse(raw, (await run(request)).verify(verifySchema.parse(request.body ?? {}), leavingOf(raw))),
  );
  app.post('/ghost/:id/apply', { ...marks.apply, bodyLimit: APPLY_BODY_BYTES }, async (request, { raw }) =>
    withPulse(raw, (await runToStop(request)).apply(applySchema.parse(request.body))),
  );
  app.post('/ghost/:id/undo', marks.undo, async (request) =>
    (await runToStop(request)).undo(undoSchema.parse(request.body ?? {}).at),
  );
  app.post('/ghost/:id/discard', marks.discard, async (request) => {
    const found = await runToStop(request);
    await found.discard(z.strictObject({ version: z.string().optional() }).parse(request.body ?? {}).version);
    return found.view();
  });
  app.post('/ghost/:id/off', marks.off, async (request) => {
    const { version, undoAt, ...choice } = shownOffSchema.parse(request.body ?? {});
    return (await runToStop(request)).off(choice, version, undoAt);
  });
}

export function agentRoutes(app: FastifyInstance, dryRuns: Load, records: Records, asking: Asking): void {
  sharedRoutes(app, dryRuns, records);
  app.post('/ghost', async (request) =>
    viewFor(request, await asking.start(startSchema.parse(request.body), request.agent)),
  );
  app.post('/ghost/:id/blocked', async (request) => {
    (await runOf(dryRuns, request)).noteBlocked('tool', z.object({ target: z.string() }).parse(request.body).target);
    return {};
  });
  app.post('/ghost/:id/ask', async (request, { raw }) =>
    asking.ask(await runOf(dryRuns, request), askSchema.parse(request.body), request.agent, leavingOf(raw)),
  );
}

function sharedRoutes(app: FastifyInstance, dryRuns: Load, records: Records): void {
  const run = (request: FastifyRequest): Promise<OpenDryRun> => runOf(dryRuns, request);
  app.get('/ghost', async (request) =>
    records.all.length > 0
      ? Promise.all((await dryRuns()).all(request.agent).map((each) => viewFor(request, each)))
      : [],
  );
  app.get('/ghost/:id', async (request) => viewFor(request, await run(request)));
  app.get('/ghost/:id/changes', async (request) => {
    const found = await run(request);
    return shownTo(request, found, await found.changes());
  });
  app.get('/ghost/:id/changes/:change', async (request) => {
    const found = await run(request);
    return shownTo(request, found, await found.detail(paramsOf(request).change));
  });
  app.post('/ghost/:id/commands', loosensNothing, async (request, reply) =>
    sendEvents(reply, await (await run(request)).run(commandSchema.parse(request.body), !request.agent)),
  );
  app.post('/ghost/:id/commands/:command', loosensNothing, async (request) => {
    const command = (await run(request)).commands.get(paramsOf(request).command);
    if (!command) throw new Refusal('not_found', 'That command has ended.');
    await command.send(inputSchema.parse(request.body));
    return {};
  });
}

function sendEvents(reply: FastifyReply, command: RunningCommand): FastifyReply {
  const events = new PassThrough();
  const send = (event: CommandEvent): boolean => events.destroyed || events.write(`${JSON.stringify(event)}\n`);
  const outputs = (['stdout', 'stderr'] as const).map((name) => {
    const output = command[name];
    output.on('data', (chunk: Buffer) => send({ [name]: chunk.toString('base64') } as CommandEvent) || output.pause());
    for (const event of ['drain', 'close']) events.on(event, () => output.resume());
    return finished(output);
  });
  const abandon = (): void => {
    events.destroy();
    void command.send({ signal: 'SIGKILL' });
  };
  if (reply.raw.destroyed) abandon();
  reply.raw.once('close', () => events.writableEnded || abandon());
  send({ started: command.id });
  // Quiet commands must not look like a dead connection to a client that gives up on those.
  const pulse = setInterval(() => send({ stdout: '' }), 60_000).unref();
  Promise.all([command.exited, ...outputs]).then(([exit]) => {
    clearInterval(pulse);
    send({ exit, ...(command.wasInterrupted() && { interrupted: true }) });
    events.end();
  });
  return reply.type('application/x-ndjson').send(events);
}
