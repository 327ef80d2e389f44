import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  type CallToolResult,
  createMcpHandler,
  Server,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '../../../platform/contract/errors.ts';
import { numberMark, parseExact } from '../../../platform/contract/exact-numbers.ts';
import { isJsonObject } from '../../../platform/contract/json.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { runFileScheme } from '../../../platform/contract/tool-data.ts';
import { version } from '../../../platform/system/install.ts';
import { parseInSteps } from '../../../platform/system/parse-in-steps.ts';
import { inSlices } from '../../../platform/system/slices.ts';
import { StandIns } from '../../../platform/system/stand-ins.ts';
import type { GuestLink } from '../contract/links.ts';
import { hasEnded, type Run } from '../contract/runs.ts';
import { requestIdSchema } from '../schemas.ts';
import type { GuestAccess, RunReply } from './access.ts';
import { describedForPrograms, takesUploads } from './openapi.ts';

/** Fixed, so that it names no server and outlasts a change of title. */
const TOOL_NAME = 'run';

/** Answers one Streamable HTTP request, of either protocol era, keeping no session. */
export async function serveLinkAsMcp(
  access: GuestAccess,
  apiBase: string,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<void> {
  // A stream sends its headers at once, and then comments. Cloudflare cuts a reply that is silent for 100 s.
  const responseMode = isJsonObject(request.body) && request.body.method === 'tools/call' ? 'sse' : 'auto';
  const standIns = new StandIns();
  const handler = createMcpHandler(() => serverFor(access, apiBase, standIns), { maxSubscriptions: 0, responseMode });
  for (const [name, value] of Object.entries(reply.getHeaders())) reply.raw.setHeader(name, value as string);
  reply.hijack();
  // The protocol has no way to ask again later.
  access.mayHold = true;
  await toNodeHandler(handler)(request.raw, withExactJson(reply.raw, standIns), request.body);
}

/** The SDK writes each message in one piece. */
function withExactJson(response: ServerResponse, standIns: StandIns): ServerResponse {
  const write = response.write.bind(response);
  response.write = (chunk: Uint8Array): boolean => {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    if (!bytes.includes('"structuredContent"') && !bytes.includes(numberMark)) return write(bytes);
    return standIns
      .partsOf(bytes.toString())
      .map((part) => write(part))
      .every(Boolean);
  };
  return response;
}

function serverFor(access: GuestAccess, apiBase: string, standIns: StandIns): Server {
  const server = new Server({ name: 'sharelet-link', version }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools: [toolOf(access.describe(), apiBase)] }));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    if (params.name !== TOOL_NAME) return failure(`This link has one tool, named "${TOOL_NAME}".`);
    const requestId = requestIdSchema.safeParse(params._meta?.['sharelet/requestId'] ?? randomUUID());
    if (!requestId.success) return failure(requestId.error.issues.map(({ message }) => message).join(' '));
    try {
      const started = await access.start({ input: params.arguments ?? {}, requestId: requestId.data });
      return await resultOf(await followToEnd(access, started, context), apiBase, standIns);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const fields = (error.details.fields ?? []).map(({ pointer, message }) => `${pointer}: ${message}`);
      return failure([`${error.message} (${error.code})`, ...fields].join('\n'));
    }
  });
  return server;
}

function toolOf(link: GuestLink, apiBase: string): Tool {
  const uploads = `A file input takes the id that POST ${apiBase}/uploads?name=NAME&pointer=POINTER returns for the file's bytes.`;
  return {
    name: TOOL_NAME,
    title: link.title,
    description: [link.title, describedForPrograms(link), takesUploads(link) && uploads].filter(Boolean).join('\n\n'),
    inputSchema: { ...link.schema, type: 'object' },
  };
}

async function followToEnd(access: GuestAccess, started: RunReply, { mcpReq }: ServerContext): Promise<Run> {
  let run = await runIn(started);
  const { id } = run;
  const cancel = (): void => void access.cancel(id).catch(() => {});
  if (mcpReq.signal.aborted) cancel();
  mcpReq.signal.addEventListener('abort', cancel);
  const progressToken = mcpReq._meta?.progressToken;
  for (let reported = Number.NEGATIVE_INFINITY; !hasEnded(run.state); ) {
    const { question, progress, revision } = run;
    if (progress && progress.progress > reported && progressToken !== undefined && !mcpReq.signal.aborted) {
      reported = progress.progress;
      await mcpReq.notify({ method: 'notifications/progress', params: { progressToken, ...progress } });
    }
    // Without a session, no answer could find its way back to this request.
    const next = question
      ? access.answer(id, question.id, { action: 'cancel' })
      : access.follow(id, limits.heldRequestSeconds, revision);
    run = await runIn(await next);
  }
  return run;
}

function runIn({ json }: RunReply): Promise<Run> {
  return inSlices(parseInSteps(json.parts.join(''), { parse: parseExact })) as Promise<Run>;
}

async function resultOf({ id, result, error }: Run, apiBase: string, standIns: StandIns): Promise<CallToolResult> {
  if (!result) return failure(`${error?.message} (${error?.code})`);
  const content = result.content.map((block) =>
    block.type === 'resource_link' && block.uri.startsWith(runFileScheme)
      ? {
          ...block,
          uri: `${apiBase}/runs/${id}/files/${block.uri.slice(runFileScheme.length)}`,
          description: "Fetch it with the link's token.",
        }
      : block,
  );
  // Clients of the older protocol take only an object here.
  const structured = isJsonObject(result.structuredContent) && {
    structuredContent: await standIns.of(result.structuredContent),
  };
  return { content, ...structured } as CallToolResult;
}

function failure(text: string): CallToolResult {
  return { isError: true, content: [{ type: 'text', text }] };
}
