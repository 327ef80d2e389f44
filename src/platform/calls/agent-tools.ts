import type { CallToolResult } from '@modelcontextprotocol/client';
import type { z } from 'zod';
import type { Agent } from '../agents/agents.ts';
import type { AgentToolList } from '../agents/contract/agents.ts';
import { Refusal } from '../contract/errors.ts';
import type { JsonObject } from '../contract/json.ts';
import { limits } from '../contract/limits.ts';
import type { Core } from '../core.ts';
import { refuseRounded } from '../doors/rounded-numbers.ts';
import type { Features } from '../features.ts';
import { holdUntil } from '../hold.ts';
import { hashOf } from '../system/keys.ts';
import { inSlices } from '../system/slices.ts';
import { type AgentCall, type AgentTool, type Calls, type ToolCall, textResult } from './agent-tool.ts';
import type { Passage, Pipeline } from './pipeline.ts';
import { maskResult } from './results.ts';
import type { callSchema, listingSchema } from './schemas.ts';

type Watching = Omit<AgentCall, 'agent'>;
/** Gives the tool of that name, or throws if the agent, the pause or the tool forbids a call now. */
type Check = (name: string) => AgentTool;

/** The pipeline's adapter for the tools that the service runs, as an agent gets them over HTTP or a socket. */
export interface AgentTools {
  calls: Calls;
  list(key: string, request: z.output<typeof listingSchema>, signal: AbortSignal): Promise<AgentToolList>;
  /** A refusal comes back as the tool's error, which a model reads. */
  call(key: string, request: z.output<typeof callSchema>, watching: Watching): Promise<CallToolResult>;
  /** Calls a tool that only tells how things stand. It is masked, but meets no guard and no pause. */
  callUnguarded(tool: AgentTool, from: AgentCall): Promise<CallToolResult>;
}

export function createAgentTools(
  core: Core,
  features: Features,
  pipeline: Pipeline,
  isOff: (group: string) => boolean,
): AgentTools {
  const groups = features.definitions.flatMap(({ toolGroup }) => toolGroup ?? []);
  features.onLoad(({ agentTools }) => agentTools && core.changes.emit('agent-tools'));

  /** Loads the features whose tools an agent is offered even while nothing of theirs is stored. */
  function load(only: string | undefined): Promise<void> {
    return features.tryLoadWhere(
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
    throw new Refusal(
      'not_found',
      `There is no tool named ${name} now. It may be held for the owner's review, or switched off.`,
    );
  }

  function listOf(agent: Agent, only: string | undefined): AgentToolList {
    const tools = toolsOf(agent, only).map((tool) => tool.definition());
    return { version: hashOf(tools), tools };
  }

  /** Takes a call, or a step of a batch, past the guards and through `run`. Its result is not masked yet. */
  async function pass(
    passage: Passage,
    recheck: () => void,
    run: (args: JsonObject) => Promise<CallToolResult>,
  ): Promise<CallToolResult> {
    const waiting = pipeline.before(passage, recheck);
    if (waiting) await waiting;
    if (passage.through) throw new Refusal('forbidden', 'A guard allows this call only inside Hermes.');
    const result = passage.result === undefined ? await run(passage.call.args) : textResult(passage.result);
    return pipeline.after(passage, result, textResult);
  }

  function toolCallOf(from: AgentCall, { maskings }: Passage, check: Check): ToolCall {
    return {
      ...from,
      alsoMask: (masking) => void maskings.push(masking),
      async runStep({ name, args, signal = from.signal }, run) {
        const step = { ...pipeline.begin({ ...from, signal, tool: check(name), args, asked: args }), maskings };
        try {
          return await pass(step, () => check(name), run);
        } catch (error) {
          await pipeline.tellOfError(error, step);
          throw error;
        }
      },
    };
  }

  /** Progress is only numbers, so a report in which one is a secret is dropped. */
  function withMaskedProgress({ signal, onProgress }: Watching): Watching {
    if (!onProgress) return { signal };
    return {
      signal,
      onProgress(...report) {
        if ((pipeline.masking([])?.maskDeep(report) ?? report) === report) onProgress(...report);
      },
    };
  }

  return {
    calls: { toolsOf: (agent) => features.loaded().flatMap((feature) => feature.agentTools?.(agent) ?? []) },

    async list(key, { only, unless }, signal) {
      await load(only);
      const list = listOf(core.agents.admit(key), only);
      if (list.version !== unless) return list;
      await holdUntil((wake) => core.changes.on('agent-tools', wake), limits.heldRequestSeconds * 1000, signal);
      await load(only);
      return listOf(core.agents.admit(key), only);
    },

    async call(key, { name, only, arguments: given }, watching) {
      const args = given as JsonObject;
      const check: Check = (wanted) => toolNamed(wanted, core.agents.admit(key), only);
      let passage: Passage | undefined;
      try {
        await load(only);
        const from = { ...withMaskedProgress(watching), agent: core.agents.admit(key) };
        let tool = toolNamed(name, from.agent, only);
        refuseRounded(args);
        passage = pipeline.begin({ ...from, tool, args, asked: args });
        const call = toolCallOf(from, passage, check);
        const recheck = (): void => {
          tool = check(name);
        };
        const result = await pass(passage, recheck, (ruled) => tool.call(ruled, call));
        return await inSlices(maskResult(result, tool, pipeline.masking(passage.maskings)));
      } catch (error) {
        return (await pipeline.refusalOf(error, passage)).asToolResult;
      }
    },

    async callUnguarded(tool, from) {
      const passage = pipeline.begin({ ...from, tool, args: {}, asked: {} }, []);
      const check: Check = (name) => toolNamed(name, from.agent, undefined);
      try {
        const result = await tool.call({}, toolCallOf(from, passage, check));
        return await inSlices(maskResult(result, tool, pipeline.masking(passage.maskings)));
      } catch (error) {
        throw await pipeline.refusalOf(error, passage);
      }
    },
  };
}
