import type { FastifyInstance } from 'fastify';
import type { AgentTools } from '../calls/agent-tools.ts';
import { door } from '../calls/contract/routes.ts';
import { Refusal } from '../contract/errors.ts';
import { stringifyExact } from '../contract/exact-numbers.ts';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { sameKey } from '../system/keys.ts';
import { serviceRoutes } from './contract/routes.ts';
import { bearerOf, signalOf } from './http.ts';
import { readJsonBodies } from './json-bodies.ts';
import { markRounded } from './rounded-numbers.ts';
import { serve } from './serve.ts';
import { proofOfService, type ServiceRecord } from './service-record.ts';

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
  function entrance(api: FastifyInstance): void {
    serve(api, serviceRoutes.proof, ({ query }) => ({ proof: proofOfService(record, query.challenge) }));
    api.register(async (keyed) => {
      keyed.addHook('onRequest', async (request) => {
        if (!sameKey(bearerOf(request), record.key)) throw new Refusal('unauthorized', 'Enrolling takes the door key.');
      });
      serve(keyed, door.enrol, async ({ body: { name, localOnly, pid } }) => {
        // Noted first: a revoked agent that starts again is refused below, and its shell must be known too.
        if (pid) await core.agentProcesses.note(name, pid);
        return { key: await core.agents.enrol(name, localOnly) };
      });
    });
  }

  return {
    keylessRoutes(app) {
      app.register(async (api) => entrance(api), { prefix: '/agent' });
    },
    agentRoutes(api) {
      serve(api, door.tools, ({ request, query }, reply) => tools.list(bearerOf(request), query, signalOf(reply)));
      api.register(async (calls) => {
        readJsonBodies(calls, markRounded);
        serve(calls, door.call, async ({ request, body }, reply) => {
          const result = await tools.call(bearerOf(request), body, { signal: signalOf(reply) });
          return reply.type('application/json; charset=utf-8').send(stringifyExact(result));
        });
      });
    },
  };
}
