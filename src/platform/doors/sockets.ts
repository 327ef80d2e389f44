import type { Server } from 'node:http';
import type { Duplex } from 'node:stream';
import type { AcceptSocket } from '../feature.ts';
import { isDirect } from './http.ts';

/** Hands each request for a WebSocket to whoever serves its path. Returns the way to end them all. */
export function acceptSockets(server: Server, find: (path: string) => Promise<AcceptSocket | undefined>): () => void {
  const open = new Set<Duplex>();
  server.on('upgrade', async (request, stream, head) => {
    open.add(stream.on('error', () => {}).once('close', () => open.delete(stream)));
    const refuse = (): void =>
      void stream.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n', () => stream.destroy());
    if (!isDirect(request)) return refuse();
    try {
      const accept = await find(request.url ?? '');
      if (!accept) return refuse();
      await accept(request, stream, head);
    } catch {
      refuse();
    }
  });
  return () => {
    for (const stream of open) stream.destroy();
  };
}
