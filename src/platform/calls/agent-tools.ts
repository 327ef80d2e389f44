import type { CallToolResult } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { AgentCall, AgentTool } from './agent-tool.ts';
import type { Agent } from '../agents/agents.ts';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { holdUntil } from '../hold.ts';
import { asRefusal } from '../doors/http.ts';
import { hashOf } from '../system/keys.ts';
import { refuseRounded } from '../doors/rounded-numbers.ts';
import type { AgentToolList } from '../agents/contract/agents.ts';
import { Refusal } from '../contract/errors.ts';
import type { JsonObject } from '../contract/json.ts';
import { limits } from '../contract/limits.ts';

const listingSchema = z.object({ only: z.string().optional(), unless: z.string().optional() });
const callSchema = z.object({
  name: z.string(),
  only: z.string().optional(),
  arguments: z.record(z.string(), z.unknown()).default({}),
});

/** The features' tools as the holder of an agent's key gets them, over HTTP or a socket. */
export interface AgentTools {
  /** Held while the list's version is `unless`. */
  list(key: string, request: unknown, signal: AbortSignal): Promise<AgentToolList>;
  /** A refusal comes back as the tool's error, which a model reads. */
  call(key: string, request: unknown, watching: Omit<AgentCall, 'agent'>): Promise<CallToolResult>;
}

export function createAgentTools(core: Core, features: Feature[], isOff: (group: string) => boolean): AgentTools {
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

  return {
    async list(key, request, signal) {
      const { only, unless } = listingSchema.parse(request);
      const list = listOf(core.agents.admit(key), only);
      if (list.version !== unless) return list;
      await holdUntil((wake) => core.changes.on('agent-tools', wake), limits.heldRequestSeconds * 1000, signal);
      return listOf(core.agents.admit(key), only);
    },

    async call(key, request, watching) {
      const { name, only, arguments: given } = callSchema.parse(request);
      const args = given as JsonObject;
      const listeners: ((refusal: Refusal) => Promise<void>)[] = [];
      try {
        const call = { ...watching, agent: core.agents.admit(key) };
        let tool = toolNamed(name, call.agent, only);
        refuseRounded(args);
        for (const feature of features) {
          const waiting = feature.guardCall?.({
            ...call,
            tool,
            args,
            onRefusal: (listener) => listeners.push(listener),
          });
          if (!waiting) continue;
          await waiting;
          // Meanwhile the agent may have been revoked, the tool held or everything paused.
          tool = toolNamed(name, core.agents.admit(key), only);
        }
        return await tool.call(args, call);
      } catch (error) {
        const refusal = asRefusal(error as Error);
        if (refusal.code === 'internal') core.log.error({ err: error, tool: name }, "an agent's call failed");
        await Promise.allSettled(listeners.map((listener) => listener(refusal)));
        return refusal.asToolResult;
      }
    },
  };
}
