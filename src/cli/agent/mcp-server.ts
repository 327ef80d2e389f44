import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  type Implementation,
  Server,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { version } from '../../core/install.ts';
import type { AgentToolList } from '../../protocol/agents.ts';
import { messageOf, Refusal } from '../../protocol/errors.ts';
import { DoorClient, type DoorOptions } from './door-client.ts';

const RETRY_MILLISECONDS = 2000;

export interface McpOptions extends DoorOptions {
  /** Unless given, the name that the MCP client gives itself. */
  agent?: string;
  only?: string;
}

/** Speaks MCP on standard input and output. The tools, and every decision about them, are the service's. */
export function serveAgent(options: McpOptions): void {
  serveStdio(() => {
    const server = new Server({ name: 'sharelet', version }, { capabilities: { tools: { listChanged: true } } });
    const { only } = options;
    const listPath = `/tools?only=${encodeURIComponent(only ?? '')}`;
    let door: DoorClient | undefined;
    let isWatching = false;

    function doorFor({ mcpReq }: ServerContext): DoorClient {
      const client = (mcpReq.envelope as Record<string, Implementation>)?.[CLIENT_INFO_META_KEY];
      door ??= new DoorClient(options.agent ?? (client ?? server.getClientVersion())?.name ?? 'agent', options);
      return door;
    }

    async function watch(client: DoorClient, seen: string): Promise<never> {
      for (;;) {
        try {
          const latest = await client.request<AgentToolList>({ path: `${listPath}&unless=${seen}`, mayStart: false });
          if (latest.version !== seen) await server.sendToolListChanged();
          seen = latest.version;
        } catch {
          await sleep(RETRY_MILLISECONDS);
        }
      }
    }

    server.setRequestHandler('tools/list', async (_request, context) => {
      const list = await doorFor(context).request<AgentToolList>({ path: listPath });
      if (!isWatching) void watch(doorFor(context), list.version);
      isWatching = true;
      return { tools: list.tools as Tool[] };
    });
    server.setRequestHandler('tools/call', async ({ params }, context) => {
      const body = { name: params.name, arguments: params.arguments, only };
      try {
        return await doorFor(context).request<CallToolResult>({ path: '/calls', body, signal: context.mcpReq.signal });
      } catch (error) {
        const lost = `The connection to Sharelet failed, so this call may or may not have run: ${messageOf(error)}`;
        return (error instanceof Refusal ? error : new Refusal('service_unavailable', lost)).asToolResult;
      }
    });
    return server;
  });
  // The held request for changes would keep this process alive after its client.
  process.stdin.once('close', () => process.exit());
}
