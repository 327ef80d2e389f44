import type { Duplex } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import type { AcceptSocket, Feature } from '../feature.ts';
import { isLoopbackHost, wasForwarded } from './http.ts';

/** Hands each request for a WebSocket to whoever serves its path, and ends them all with the listener. */
export function acceptSockets(app: FastifyInstance, served: Feature['sockets'][]): void {
  const byPath = new Map<string | undefined, AcceptSocket>(served.flatMap((sockets) => Object.entries(sockets ?? {})));
  const open = new Set<Duplex>();
  app.server.on('upgrade', async (request, stream, head) => {
    open.add(stream.on('error', () => {}).once('close', () => open.delete(stream)));
    const refuse = (): void =>
      void stream.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n', () => stream.destroy());
    const accept = byPath.get(request.url);
    if (!accept || !isLoopbackHost(request.headers.host ?? '') || wasForwarded(request)) return refuse();
    try {
      await accept(request, stream, head);
    } catch {
      refuse();
    }
  });
  app.addHook('preClose', async () => {
    for (const stream of open) stream.destroy();
  });
}
