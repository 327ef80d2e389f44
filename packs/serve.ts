import {
  type CallToolResult,
  INVALID_PARAMS,
  ProtocolError,
  Server,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { fromJSONSchema, prettifyError, type ZodType } from 'zod';
import manifest from '../package.json' with { type: 'json' };
import { messageOf } from '../src/platform/contract/errors.ts';
import type { Pack } from './pack.ts';
import { GuestError } from './refusal.ts';

export interface Call {
  /** Aborts when the caller cancels or goes away. */
  signal: AbortSignal;
  report(progress: number, total: number): void;
}

/** Its input has passed the tool's schema, defaults filled in. */
export type Handler = (input: never, call: Call) => CallToolResult | Promise<CallToolResult>;

/** Serves a pack's tools, exactly as defined, until standard input closes. */
export function servePack({ name, tools }: Pack, handlers: Record<string, Handler>): void {
  // zod is already loaded by the SDK, whereas starting Ajv would delay the first result.
  const inputs = new Map(tools.map((tool) => [tool.name, inputOf(tool)]));
  serveStdio(() => {
    const server = new Server({ name: `sharelet-${name}`, version: manifest.version }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools }));
    server.setRequestHandler('tools/call', async ({ params }, context) => {
      const input = inputs.get(params.name)?.safeParse(params.arguments ?? {});
      const handler = handlers[params.name];
      if (!input || !handler) throw new ProtocolError(INVALID_PARAMS, `There is no tool named ${params.name}.`);
      if (!input.success) return failure(prettifyError(input.error));
      try {
        return await handler(input.data as never, callOf(context));
      } catch (error) {
        if (!(error instanceof GuestError)) return failure(messageOf(error));
        const { reason, message, detail } = error;
        return { ...failure(detail), _meta: { 'sharelet/refusal': { reason, message } } };
      }
    });
    return server;
  });
}

/** Data for programs, repeated as text for clients that read only `content`. */
export function structured(data: Record<string, unknown>): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data };
}

function inputOf({ inputSchema }: Tool): ZodType {
  return fromJSONSchema(inputSchema as Parameters<typeof fromJSONSchema>[0]);
}

function failure(text: string): CallToolResult {
  return { isError: true, content: [{ type: 'text', text }] };
}

function callOf({ mcpReq }: ServerContext): Call {
  const progressToken = mcpReq._meta?.progressToken;
  return {
    signal: mcpReq.signal,
    report(progress, total) {
      if (progressToken === undefined) return;
      // Sending fails only when the caller has gone, which also aborts the call.
      mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress, total } }).catch(() => {});
    },
  };
}
