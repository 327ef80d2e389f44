import type { CallToolResult } from '@modelcontextprotocol/client';
import { toJSONSchema, type ZodType } from 'zod';
import type { Agent } from '../agents/agents.ts';
import type { AgentToolDefinition } from '../agents/contract/agents.ts';
import type { Refusal } from '../contract/errors.ts';
import type { JsonObject, JsonSchema } from '../contract/json.ts';

export interface AgentCall {
  agent: Agent;
  /** Aborts when the agent cancels or goes away. */
  signal: AbortSignal;
  /** Set where the agent's client has asked for progress. */
  onProgress?(progress: number, total?: number): void;
}

/** A tool behind the agent's door. A `Refusal` that it throws becomes the tool's error. */
export interface AgentTool {
  readonly name: string;
  /** `server/tool`, for one that is passed through. */
  readonly id?: string;
  definition(): AgentToolDefinition;
  call(args: JsonObject, call: AgentCall): Promise<CallToolResult>;
}

/** A call that an agent is about to make. */
export interface GuardedCall extends AgentCall {
  tool: Pick<AgentTool, 'name' | 'id'>;
  args: JsonObject;
  /** For a guard that must know if the call is refused after it. */
  onRefusal?(listener: (refusal: Refusal) => Promise<void>): void;
}

export interface OwnTool<Input> {
  name: string;
  description: string;
  input: ZodType<Input>;
  readOnly?: boolean;
  run(input: Input, call: AgentCall): CallToolResult | Promise<CallToolResult>;
}

/** One of Sharelet's own tools, whose arguments are checked before `run`. */
export function agentTool<Input>({ name, description, input, readOnly = false, run }: OwnTool<Input>): AgentTool {
  return {
    name,
    definition() {
      const { $schema, ...inputSchema } = toJSONSchema(input, { io: 'input' }) as JsonSchema;
      return { name, description, inputSchema, annotations: { readOnlyHint: readOnly } };
    },
    call: async (args, call) => run(input.parse(args), call),
  };
}

/** Data for programs, repeated as text for clients that read only `content`. */
export function dataResult(data: object): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data as JsonObject };
}

/** The path of an agent's calls, for a feature that guards it or makes calls of its own along it. */
export interface Calls {
  toolsOf(agent: Agent): AgentTool[];
  /** Passes a call by every guard. */
  guard(call: GuardedCall): Promise<void>;
}
