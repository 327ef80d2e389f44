import { lookup } from 'node:dns/promises';
import { createServer, request as forwardRequest, type IncomingMessage, type Server } from 'node:http';
import { connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import ipaddr from 'ipaddr.js';
import { messageOf, Refusal } from '../../protocol/errors.ts';

export interface ProxyRules {
  hosts(): string[];
  onBlocked(target: string): void;
}

/** The only way out. It listens nowhere: connections from inside are handed to it. */
export function createProxy({ hosts, onBlocked }: ProxyRules): Server {
  /** A host that is not allowed is not even looked up, since a name can carry data. */
  async function admit(url: URL): Promise<{ host: string; port: number }> {
    const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
    const target = `${url.hostname}:${port}`;
    const entries = hosts().filter((entry) => covers(entry, url.hostname, port));
    if (entries.length > 0) {
      const { address } = await lookup(url.hostname.replace(/^\[|\]$/g, ''));
      // Anyone can point a name under a wildcard at this computer or its network.
      const isNamed = entries.some((entry) => !entry.startsWith('*.'));
      if (isNamed || ipaddr.process(address).range() === 'unicast') return { host: address, port };
    }
    onBlocked(target);
    throw new Refusal('forbidden', `This dry run may not reach ${target}. Its owner can allow that host.`);
  }

  const statusOf = (error: unknown): number => (error instanceof Refusal ? 403 : 502);
  return createServer({ requestTimeout: 0 }, async (request, response) => {
    const refuse = (error: unknown): void => {
      if (response.headersSent) response.destroy();
      else response.writeHead(statusOf(error), { connection: 'close' }).end(`${messageOf(error)}\n`);
    };
    try {
      const url = new URL(request.url ?? '');
      if (url.protocol !== 'http:') throw new Error('Ask for a tunnel to reach an https address.');
      const { 'proxy-connection': _, ...headers } = {
        ...request.headers,
        host: url.host,
      } as IncomingMessage['headers'];
      const options = { ...(await admit(url)), method: request.method, path: url.pathname + url.search, headers };
      const onward = forwardRequest(options, (reply) => {
        response.writeHead(reply.statusCode ?? 502, reply.rawHeaders);
        pipeline(reply, response, () => {});
      });
      response.once('close', () => onward.destroy());
      request.pipe(onward.on('error', refuse));
    } catch (error) {
      refuse(error);
    }
  }).on('connect', async (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    const refuse = (error: unknown): void => {
      socket.resume().end(`HTTP/1.1 ${statusOf(error)} Not reached\r\n\r\n${messageOf(error)}\n`);
    };
    try {
      const onward = connect(await admit(new URL(`https://${request.url}`))).once('error', refuse);
      onward.once('connect', () => {
        socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
        onward.off('error', refuse).write(head);
        pipeline(socket, onward, socket, () => {});
      });
    } catch (error) {
      refuse(error);
    }
  });
}

/** An entry with no port stands for the web's two. */
function covers(entry: string, hostname: string, port: number): boolean {
  const [, name = '', allowedPort] = /^(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  if (allowedPort ? Number(allowedPort) !== port : port !== 80 && port !== 443) return false;
  return name.startsWith('*.') ? hostname.endsWith(name.slice(1)) : hostname === name;
}
