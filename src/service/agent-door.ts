import type { CallToolResult } from '@modelcontextprotocol/client';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { AgentTool } from '../core/agent-tool.ts';
import type { Agent } from '../core/agents.ts';
import type { Core } from '../core/core.ts';
import type { Feature } from '../core/feature.ts';
import { holdUntil } from '../core/hold.ts';
import { asRefusal, bearerOf, signalOf } from '../core/http.ts';
import { hashOf, sameKey } from '../core/keys.ts';
import { proofOfService, type ServiceRecord } from '../core/service-record.ts';
import type { AgentToolList } from '../protocol/agents.ts';
import { Refusal } from '../protocol/errors.ts';
import type { JsonObject } from '../protocol/json.ts';
import { limits } from '../protocol/limits.ts';

const enrolmentSchema = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1)
    .max(limits.titleLength)
    .regex(/^\P{C}+$/u, 'A name holds no invisible characters.'),
  localOnly: z.boolean().default(false),
});
const listingSchema = z.object({ only: z.string().optional(), unless: z.string().optional() });
const callSchema = z.object({
  name: z.string(),
  only: z.string().optional(),
  arguments: z.record(z.string(), z.unknown()).default({}),
});

export interface AgentDoorOptions {
  core: Core;
  features: Feature[];
  record: ServiceRecord;
  /** Whether the owner keeps this group of tools from agents. */
  isOff(group: string): boolean;
}

/** The agent's door: `/agent` on the console's listener. No owner's key opens it, and no agent's key opens more. */
export function agentDoor(app: FastifyInstance, { core, features, record, isOff }: AgentDoorOptions): void {
  const groups = features.flatMap(({ agentTools }) => agentTools ?? []);

  function toolsOf(agent: Agent, only: string | undefined): AgentTool[] {
    const chosen = groups.filter(({ group }) => !only || group === only);
    if (chosen.length > 0) return chosen.flatMap(({ group, list }) => (isOff(group) ? [] : list(agent)));
    const names = [...new Set(groups.map(({ group }) => group))].join(', ');
    throw new Refusal('invalid_request', `There is no feature named "${only}". There are: ${names}.`);
  }

  function toolNamed(name: string, agent: Agent, only: string | undefined): AgentTool {
    core.pause.refuseIfOn();
    const tool = toolsOf(agent, only).find((each) => each.name === name);
    if (tool) return tool;
    throw new Refusal('not_found', `There is no tool named ${name} now. It may be held for the owner's review.`);
  }

  function listOf(agent: Agent, only: string | undefined): AgentToolList {
    const tools = toolsOf(agent, only).map((tool) => tool.definition());
    return { version: hashOf(tools), tools };
  }

  app.get('/proof', (request) => {
    const { challenge } = z.object({ challenge: z.string() }).parse(request.query);
    return { proof: proofOfService(record, challenge) };
  });
  app.post('/enrol', async (request) => {
    if (!sameKey(bearerOf(request), record.key)) throw new Refusal('unauthorized', 'Enrolling takes the door key.');
    const { name, localOnly } = enrolmentSchema.parse(request.body);
    return { key: await core.agents.enrol(name, localOnly) };
  });

  app.register(async (api) => {
    api.decorateRequest('agent', null as never);
    api.addHook('onRequest', (request, _reply, done) => {
      request.agent = core.agents.admit(bearerOf(request));
      done();
    });

    api.get('/tools', async (request, reply) => {
      const { only, unless } = listingSchema.parse(request.query);
      if (listOf(request.agent, only).version === unless) {
        await holdUntil(
          (wake) => core.changes.on('agent-tools', wake),
          limits.heldRequestSeconds * 1000,
          signalOf(reply),
        );
      }
      return listOf(core.agents.admit(bearerOf(request)), only);
    });
    api.post('/calls', async (request, reply): Promise<CallToolResult> => {
      const { name, only, arguments: given } = callSchema.parse(request.body);
      const [args, call] = [given as JsonObject, { agent: request.agent, signal: signalOf(reply) }];
      try {
        let tool = toolNamed(name, call.agent, only);
        for (const feature of features) {
          const waiting = feature.guardCall?.({ ...call, tool, args });
          if (!waiting) continue;
          await waiting;
          // Meanwhile the agent may have been revoked, the tool held or everything paused.
          tool = toolNamed(name, core.agents.admit(bearerOf(request)), only);
        }
        return await tool.call(args, call);
      } catch (error) {
        const refusal = asRefusal(error as Error);
        if (refusal.code === 'internal') core.log.error({ err: error, tool: name }, "an agent's call failed");
        return refusal.asToolResult;
      }
    });
    for (const feature of features) feature.agentRoutes?.(api);
  });
}
