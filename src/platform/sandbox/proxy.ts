import { createServer, request as forwardRequest, type IncomingMessage, type Server } from 'node:http';
import type { Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { messageOf, Refusal } from '../contract/errors.ts';
import { allowedAddresses, connectTo } from './destinations.ts';
import type { NetworkRules } from './policy.ts';

export interface ProxyOptions {
  rules(): NetworkRules;
  onBlocked(target: string): void;
  /** What the program is told. */
  refusal(target: string): string;
}

/** What points programs at a proxy on loopback. `direct` lists the hosts that they reach without it. */
export function proxyVariables(port: number, direct: string): Record<string, string> {
  const proxy = `http://127.0.0.1:${port}`;
  return {
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    NO_PROXY: direct,
    http_proxy: proxy,
    https_proxy: proxy,
    no_proxy: direct,
    NODE_USE_ENV_PROXY: '1',
  };
}

/** An HTTP proxy as the only way out. It does not listen by itself. */
export function createProxy({ rules, onBlocked, refusal }: ProxyOptions): Server {
  async function reach(url: URL): Promise<Socket> {
    const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
    const addresses = await allowedAddresses(rules(), url.hostname, port);
    if (addresses.length > 0) return connectTo(addresses, port);
    const target = `${url.hostname}:${port}`;
    onBlocked(target);
    throw new Refusal('forbidden', refusal(target));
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
      const socket = await reach(url);
      const path = url.pathname + url.search;
      const options = { createConnection: () => socket, method: request.method, path, headers };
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
    socket.on('error', () => {});
    const refuse = (error: unknown): void => {
      socket.resume().end(`HTTP/1.1 ${statusOf(error)} Not reached\r\n\r\n${messageOf(error)}\n`);
    };
    try {
      const onward = await reach(new URL(`https://${request.url}`));
      socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
      onward.write(head);
      pipeline(socket, onward, socket, () => {});
    } catch (error) {
      refuse(error);
    }
  });
}
