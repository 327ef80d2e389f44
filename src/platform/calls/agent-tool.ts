import type { CallToolResult } from '@modelcontextprotocol/client';
import { toJSONSchema, type ZodType } from 'zod';
import type { Agent } from '../agents/agents.ts';
import type { AgentToolDefinition } from '../agents/contract/agents.ts';
import type { JsonObject, JsonSchema } from '../contract/json.ts';
import type { Masking } from '../vault/types.ts';

export interface AgentCall {
  agent: Agent;
  /** Aborts when the agent cancels or goes away. */
  signal: AbortSignal;
  /** Set where the agent's client has asked for progress. */
  onProgress?(progress: number, total?: number): void;
}

/** A call as its tool gets it. */
export interface ToolCall extends AgentCall {
  /** Has the pipeline mask more in this call's result or error, such as values that only this call holds. */
  alsoMask(masking: Masking): void;
  /**
   * For a batch: passes one step by the checks and guards that a call of that tool would meet, and then runs it.
   * A refusal is thrown. Its result is masked once, as a part of the batch's.
   */
  runStep(
    step: { name: string; args: JsonObject; signal?: AbortSignal },
    run: (args: JsonObject) => Promise<CallToolResult>,
  ): Promise<CallToolResult>;
}

/**
 * A tool behind the agent's door. A `Refusal` that it throws becomes the tool's error. The pipeline masks the stored
 * secrets in all that it says, so a tool masks by itself only a text that it is about to cut or search.
 */
export interface AgentTool {
  readonly name: string;
  /** `server/tool`, for one that is passed through. */
  readonly id?: string;
  /** Its name before it was shortened, by which the owner's stored rules may know it. */
  readonly longNames?: readonly string[];
  /** Texts in its `dataResult`, by key, that Sharelet made and a marker would break, such as a link. They are not masked. */
  readonly exact?: readonly string[];
  definition(): AgentToolDefinition;
  call(args: JsonObject, call: ToolCall): Promise<CallToolResult>;
}

export interface OwnTool<Input> extends Pick<AgentTool, 'name' | 'exact'> {
  description: string;
  input: ZodType<Input>;
  readOnly?: boolean;
  run(input: Input, call: ToolCall): CallToolResult | Promise<CallToolResult>;
}

/** Gemini rejects a tool with `propertyNames`, which zod writes for every record. */
function override({ jsonSchema }: { jsonSchema: { propertyNames?: unknown } }): void {
  delete jsonSchema.propertyNames;
}

/** One of Sharelet's own tools, whose arguments are checked before `run`. */
export function agentTool<Input>(tool: OwnTool<Input>): AgentTool {
  const { name, exact, description, input, readOnly = false, run } = tool;
  return {
    name,
    exact,
    definition() {
      const { $schema, ...inputSchema } = toJSONSchema(input, { io: 'input', override }) as JsonSchema;
      return { name, description, inputSchema, annotations: { readOnlyHint: readOnly } };
    },
    call: async (args, call) => run(input.parse(args), call),
  };
}

const dataResults = new WeakSet<CallToolResult>();

/** Data for programs, repeated as text for clients that read only `content`. Do not change what it returns. */
export function dataResult(data: object): CallToolResult {
  const result = { ...textResult(JSON.stringify(data)), structuredContent: data as JsonObject };
  dataResults.add(result);
  return result;
}

export function isDataResult(result: CallToolResult): boolean {
  return dataResults.has(result) && result.content.length === 1;
}

export function textResult(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] };
}

/** For a feature that must know which tools an agent has. */
export interface Calls {
  toolsOf(agent: Agent): AgentTool[];
}
