import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallToolResult,
  type Client,
  type ElicitResult,
  type InputRequiredResult,
  isInputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  specTypeSchemas,
  type Tool,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { isJsonObject, type JsonObject } from '../../../platform/contract/json.ts';
import type { Definition } from '../definition.ts';
import type { Exchange, Question } from './exchange.ts';

const MAX_ROUNDS = 100;
const ROUND_PAUSE_MILLISECONDS = 250;

const task = z.object({
  taskId: z.string(),
  status: z.string(),
  statusMessage: z.string().optional(),
  pollInterval: z.number().optional(),
});

/** What the older protocol asks beyond the SDK's schema for both. Given no schema, the SDK spends an error on finding its own. */
const olderResult = z
  .looseObject({ structuredContent: z.looseObject({}).optional() })
  .refine(
    (result) => result.content !== undefined || !['task', 'inputRequests', 'requestState'].some((key) => key in result),
    'This is no result of a tool.',
  );
const toolResult: typeof specTypeSchemas.CallToolResult = {
  '~standard': {
    ...specTypeSchemas.CallToolResult['~standard'],
    validate(value) {
      const { error } = olderResult.safeParse(value);
      return error ?? specTypeSchemas.CallToolResult['~standard'].validate(value);
    },
  },
};

/** Calls a tool once, in the way that its server's protocol and its definition ask for. */
export function requestTool(
  client: Client,
  definition: Definition,
  args: JsonObject,
  exchange: Exchange,
): Promise<CallToolResult> {
  const params = { name: definition.name, arguments: args };
  if (client.getProtocolEra() === 'modern') return callInRounds(client, definition, params, exchange);
  if (isJsonObject(definition.execution) && definition.execution.taskSupport === 'required') {
    return callAsTask(client, params, exchange);
  }
  return client.request({ method: 'tools/call', params }, toolResult, exchange.requestOptions);
}

/** In the newer protocol a tool replies with its questions, and goes on when the call returns with the answers. */
async function callInRounds(
  client: Client,
  { name, inputSchema }: Definition,
  params: { name: string },
  exchange: Exchange,
): Promise<CallToolResult> {
  // Giving the definition turns off the SDK's resend. With no output schema, no pattern of the server's runs here.
  const toolDefinition = { name, inputSchema } as Tool;
  let answers = {};
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const options = { ...exchange.requestOptions, toolDefinition, allowInputRequired: true };
    const reply: unknown = await client.callTool({ ...params, ...answers }, options);
    if (!isInputRequiredResult(reply)) return reply as CallToolResult;
    exchange.wasTaken = true;
    answers = { inputResponses: await answer(reply, exchange), requestState: reply.requestState };
  }
  throw new ProtocolError(ProtocolErrorCode.InvalidRequest, `The tool asked for input ${MAX_ROUNDS} times.`);
}

async function answer(
  { inputRequests = {} }: InputRequiredResult,
  exchange: Exchange,
): Promise<Record<string, ElicitResult> | undefined> {
  const requests = Object.entries(inputRequests);
  if (requests.length === 0) return sleep(ROUND_PAUSE_MILLISECONDS, undefined, { signal: exchange.signal });
  const answers = requests.map(async ([key, request]) => {
    if (specTypeSchemas.ElicitRequest['~standard'].validate(request).issues) {
      throw new ProtocolError(ProtocolErrorCode.InvalidRequest, `The tool made a request that Sharelet cannot answer.`);
    }
    return [key, await exchange.ask(request.params as Question)];
  });
  const responses = Object.fromEntries(await Promise.all(answers));
  if (exchange.stoppedBy) throw new Error('The call was stopped.');
  return responses;
}

/** The tasks of protocol 2025-11-25, which the SDK carries but does not drive. */
async function callAsTask(client: Client, params: { name: string }, exchange: Exchange): Promise<CallToolResult> {
  const options = exchange.requestOptions;
  const request = { method: 'tools/call', params: { ...params, task: { ttl: exchange.timing.runSeconds * 1000 } } };
  let state = (await client.request(request, z.object({ task }), options)).task;
  const { taskId } = state;
  exchange.wasTaken = true;
  exchange.taskId = taskId;
  try {
    for (let steps = 0, said: string | undefined; state.status === 'working'; ) {
      if (state.statusMessage !== said) exchange.report(++steps, undefined, state.statusMessage);
      said = state.statusMessage;
      await sleep(Math.min(Math.max(state.pollInterval ?? 1000, 100), 5000), undefined, { signal: exchange.signal });
      state = await client.request({ method: 'tasks/get', params: { taskId } }, task, options);
      exchange.heard();
    }
    // This waits for the task's end, and carries its questions meanwhile.
    return await client.request(
      { method: 'tasks/result', params: { taskId } },
      specTypeSchemas.CallToolResult,
      options,
    );
  } catch (error) {
    client.request({ method: 'tasks/cancel', params: { taskId } }, z.unknown()).catch(() => {});
    throw error;
  }
}
