import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { AgentTools } from '../calls/agent-tools.ts';
import { Refusal } from '../contract/errors.ts';
import { stringifyExact } from '../contract/exact-numbers.ts';
import { limits } from '../contract/limits.ts';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { sameKey } from '../system/keys.ts';
import { bearerOf, rewriteJsonBodies, signalOf } from './http.ts';
import { markRounded } from './rounded-numbers.ts';
import { proofOfService, type ServiceRecord } from './service-record.ts';

const enrolmentSchema = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1)
    .max(limits.titleLength)
    .regex(/^\P{C}+$/u, 'A name holds no invisible characters.')
    .refine(
      (name) => !/^(owner|service)$/i.test(name),
      'That name would pass for the owner or the service. Choose another with --agent.',
    ),
  localOnly: z.boolean().default(false),
  /** The process of the agent's program. */
  pid: z.int().min(0).optional(),
});

export interface AgentDoorOptions {
  core: Core;
  record: ServiceRecord;
  /** Told of each request that an agent's key has opened. */
  onRequest(): void;
}

/** The agent's door: `/agent` on the console's listener. No owner's key opens it, and no agent's key opens more. */
export function agentDoor(
  api: FastifyInstance,
  { core, onRequest }: AgentDoorOptions,
  features: readonly Feature[],
): void {
  api.decorateRequest('agent', null as never);
  api.addHook('onRequest', (request, _reply, done) => {
    request.agent = core.agents.admit(bearerOf(request));
    onRequest();
    done();
  });
  for (const feature of features) feature.agentRoutes?.(api);
}

/** Where an agent gets its key, and lists and calls tools with it. */
export function agentEntrance({ core, record }: AgentDoorOptions, tools: AgentTools): Feature {
  return {
    keylessRoutes(app) {
      app.get('/agent/proof', (request) => {
        const { challenge } = z.object({ challenge: z.string() }).parse(request.query);
        return { proof: proofOfService(record, challenge) };
      });
      app.post('/agent/enrol', async (request) => {
        if (!sameKey(bearerOf(request), record.key)) throw new Refusal('unauthorized', 'Enrolling takes the door key.');
        const { name, localOnly, pid } = enrolmentSchema.parse(request.body);
        // Noted first: a revoked agent that starts again is refused below, and its shell must be known too.
        if (pid) await core.agentProcesses.note(name, pid);
        return { key: await core.agents.enrol(name, localOnly) };
      });
    },
    agentRoutes(api) {
      api.get('/tools', (request, reply) => tools.list(bearerOf(request), request.query, signalOf(reply)));
      api.register(async (calls) => {
        rewriteJsonBodies(calls, markRounded);
        calls.post('/calls', async (request, reply) => {
          const result = await tools.call(bearerOf(request), request.body, { signal: signalOf(reply) });
          reply.type('application/json; charset=utf-8');
          return stringifyExact(result);
        });
      });
    },
  };
}
