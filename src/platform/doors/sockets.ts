import type { IncomingMessage, Server } from 'node:http';
import type { Duplex } from 'node:stream';
import type { SocketRoute } from '../feature.ts';
import { isDirect } from './http.ts';

/** Opens each WebSocket that the route of its path admits, and answers 403 otherwise. Returns the way to end them all. */
export function acceptSockets(server: Server, find: (path: string) => Promise<SocketRoute | undefined>): () => void {
  const open = new Set<Duplex>();

  async function upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    // Loaded here, since many services are never asked for a socket.
    const { WebSocketServer } = await import('ws');
    const route = isDirect(request) ? await find(request.url ?? '').catch(() => undefined) : undefined;
    const serve = admitted(route, request);
    new WebSocketServer({
      noServer: true,
      clientTracking: false,
      ...(route?.maxBytes && { maxPayload: route.maxBytes }),
      verifyClient: (_client, answer) => answer(serve !== undefined, 403),
    }).handleUpgrade(request, stream, head, (socket) => serve?.(socket.on('error', () => socket.terminate())));
  }

  server.on('upgrade', (request, stream, head) => {
    open.add(stream.on('error', () => {}).once('close', () => open.delete(stream)));
    upgrade(request, stream, head).catch(() => stream.destroy());
  });
  return () => {
    for (const stream of open) stream.destroy();
  };
}

function admitted(
  route: SocketRoute | undefined,
  request: IncomingMessage,
): ReturnType<SocketRoute['admit']> | undefined {
  try {
    return route?.admit(request);
  } catch {
    return undefined;
  }
}
