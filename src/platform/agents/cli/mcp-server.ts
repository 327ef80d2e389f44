import { PassThrough, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  type Implementation,
  Server,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { messageOf, Refusal } from '../../contract/errors.ts';
import { unmarkNumbers } from '../../contract/exact-numbers.ts';
import { markRounded } from '../../doors/rounded-numbers.ts';
import { version } from '../../system/install.ts';
import { readLines } from '../../system/lines.ts';
import { DoorClient, type DoorOptions } from './door-client.ts';

const RETRY_MILLISECONDS = 2000;

export interface McpOptions extends DoorOptions {
  /** Unless given, the name that the MCP client gives itself. */
  agent?: string;
  only?: string;
}

/** Speaks MCP on standard input and output. The tools, and every decision about them, are the service's. */
export function serveAgent(options: McpOptions): void {
  const buildServer = (): Server => {
    const server = new Server({ name: 'sharelet', version }, { capabilities: { tools: { listChanged: true } } });
    const { only } = options;
    let door: DoorClient | undefined;
    let isWatching = false;

    function doorFor({ mcpReq }: ServerContext): DoorClient {
      const client = (mcpReq.envelope as Record<string, Implementation>)?.[CLIENT_INFO_META_KEY];
      door ??= new DoorClient(options.agent ?? (client ?? server.getClientVersion())?.name ?? 'agent', options, {
        progress: (params) => server.notification({ method: 'notifications/progress', params }),
      });
      return door;
    }

    async function watch(client: DoorClient, seen: string): Promise<never> {
      for (;;) {
        try {
          const latest = await (await client.open(false)).request('tools', { only, unless: seen });
          if (latest.version !== seen) await server.sendToolListChanged();
          seen = latest.version;
        } catch {
          await sleep(RETRY_MILLISECONDS);
        }
      }
    }

    server.setRequestHandler('tools/list', async (_request, context) => {
      const list = await (await doorFor(context).open()).request('tools', { only });
      if (!isWatching) void watch(doorFor(context), list.version);
      isWatching = true;
      return { tools: list.tools as Tool[] };
    });
    server.setRequestHandler('tools/call', async ({ params }, context) => {
      const { signal, _meta } = context.mcpReq;
      const call = { name: params.name, arguments: params.arguments, only, progressToken: _meta?.progressToken };
      try {
        return (await (await doorFor(context).open()).request('call', call, signal)) as CallToolResult;
      } catch (error) {
        const unsent = `Sharelet could not be reached, so this call was not sent: ${messageOf(error)}`;
        return (error instanceof Refusal ? error : new Refusal('service_unavailable', unsent)).asToolResult;
      }
    });
    return server;
  };
  // The SDK writes each message in one piece.
  const output = new Writable({
    decodeStrings: false,
    write: (message: string, _encoding, done) => void process.stdout.write(unmarkNumbers(message), done),
  });
  process.stdout.on('error', (error) => output.destroy(error));
  serveStdio(buildServer, { transport: new StdioServerTransport(markedInput(), output) });
  // The socket would keep this process alive after its client.
  process.stdin.once('close', () => process.exit());
}

/** The SDK would round a long id before the service could refuse it. */
function markedInput(): PassThrough {
  const input = new PassThrough();
  readLines(process.stdin, {
    maxBytes: Number.POSITIVE_INFINITY,
    onLine(line) {
      input.write(`${markRounded(line)}\n`);
      return 0;
    },
    onOverlong() {},
  });
  return input;
}
