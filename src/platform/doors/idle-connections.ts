import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { BusyMap } from '../system/busy-map.ts';

const MOST_IDLE = 4096;
/** Below this, the system's limit is not even read. */
const ALWAYS_ALLOWED = 48;

const admitted = new WeakSet<ServerResponse>();

/** Says that a request has shown a token, so that its connection is kept however slowly its body or its reply moves. */
export function keepConnection(response: ServerResponse): void {
  admitted.add(response);
}

/**
 * Keeps connections on which nothing is owed to a quarter of the files that the process may open. Past that, the one that
 * has been quiet longest is closed, so a new guest always gets in.
 */
export function limitIdleConnections(servers: Server[]): void {
  /** With its latest response. The longest quiet comes first. */
  const open = new BusyMap<Socket, ServerResponse | undefined>();
  let limit: number | undefined;

  function note(socket: Socket, response?: ServerResponse): void {
    open.delete(socket);
    if (!socket.destroyed) open.set(socket, response);
    if (open.size <= ALWAYS_ALLOWED) return;
    limit ??= Math.min(MOST_IDLE, openFilesLimit() / 4);
    for (const [oldest, latest] of open.entries()) {
      if (open.size <= limit) break;
      open.delete(oldest);
      if (latest && isOwed(latest)) latest.once('close', () => open.has(oldest) || note(oldest));
      else oldest.destroy();
    }
  }

  for (const server of servers) {
    server.on('connection', (socket) => note(socket.once('close', () => open.delete(socket))));
    server.on('request', ({ socket }, response) => note(socket, response));
    // A WebSocket's own handler limits it. A listener here would keep a server that has none from refusing one.
    if (server.listenerCount('upgrade') > 0) server.on('upgrade', ({ socket }) => open.delete(socket));
  }
}

function isOwed(response: ServerResponse): boolean {
  return admitted.has(response) ? !response.closed : response.req.complete && !response.writableEnded;
}

function openFilesLimit(): number {
  // Or the report would look up the name of each connection's address.
  Object.assign(process.report, { excludeNetwork: true });
  const { userLimits } = process.report.getReport() as { userLimits?: { open_files: { soft: number | 'unlimited' } } };
  return Number(userLimits?.open_files.soft) || Number.POSITIVE_INFINITY;
}
