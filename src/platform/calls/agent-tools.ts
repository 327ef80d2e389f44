import type { CallToolResult } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { Agent } from '../agents/agents.ts';
import type { AgentToolList } from '../agents/contract/agents.ts';
import { Refusal } from '../contract/errors.ts';
import type { JsonObject } from '../contract/json.ts';
import { limits } from '../contract/limits.ts';
import type { Core } from '../core.ts';
import { asRefusal } from '../doors/http.ts';
import { refuseRounded } from '../doors/rounded-numbers.ts';
import type { Features } from '../features.ts';
import { holdUntil } from '../hold.ts';
import { hashOf } from '../system/keys.ts';
import type { AgentCall, AgentTool, Calls } from './agent-tool.ts';

const listingSchema = z.object({ only: z.string().optional(), unless: z.string().optional() });
const callSchema = z.object({
  name: z.string(),
  only: z.string().optional(),
  arguments: z.record(z.string(), z.unknown()).default({}),
});

/** The features' tools as the holder of an agent's key gets them, over HTTP or a socket. */
export interface AgentTools {
  calls: Calls;
  /** Held while the list's version is `unless`. */
  list(key: string, request: unknown, signal: AbortSignal): Promise<AgentToolList>;
  /** A refusal comes back as the tool's error, which a model reads. */
  call(key: string, request: unknown, watching: Omit<AgentCall, 'agent'>): Promise<CallToolResult>;
}

export function createAgentTools(core: Core, features: Features, isOff: (group: string) => boolean): AgentTools {
  const groups = features.definitions.flatMap(({ toolGroup }) => toolGroup ?? []);
  features.onLoad(({ agentTools }) => agentTools && core.changes.emit('agent-tools'));

  /** Loads the features whose tools an agent is offered even while nothing of theirs is stored. */
  function load(only: string | undefined): Promise<void> {
    return features.loadWhere(
      ({ loadsFor, toolGroup = '' }) =>
        loadsFor?.includes('agents') && (!only || toolGroup === only) && !isOff(toolGroup),
    );
  }

  function toolsOf(agent: Agent, only: string | undefined): AgentTool[] {
    if (only && !groups.includes(only)) {
      throw new Refusal('invalid_request', `There is no feature named "${only}". There are: ${groups.join(', ')}.`);
    }
    return features
      .toolGroups()
      .flatMap(({ group, feature }) =>
        (only && group !== only) || isOff(group) ? [] : (feature.agentTools?.(agent) ?? []),
      );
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
    calls: {
      toolsOf: (agent) => features.loaded().flatMap((feature) => feature.agentTools?.(agent) ?? []),
      async guard(call) {
        for (const feature of features.loaded()) await feature.guardCall?.(call);
      },
    },

    async list(key, request, signal) {
      const { only, unless } = listingSchema.parse(request);
      await load(only);
      const list = listOf(core.agents.admit(key), only);
      if (list.version !== unless) return list;
      await holdUntil((wake) => core.changes.on('agent-tools', wake), limits.heldRequestSeconds * 1000, signal);
      await load(only);
      return listOf(core.agents.admit(key), only);
    },

    async call(key, request, watching) {
      const { name, only, arguments: given } = callSchema.parse(request);
      const args = given as JsonObject;
      const listeners: ((refusal: Refusal) => Promise<void>)[] = [];
      try {
        await load(only);
        const call = { ...watching, agent: core.agents.admit(key) };
        let tool = toolNamed(name, call.agent, only);
        refuseRounded(args);
        for (const feature of features.loaded()) {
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
