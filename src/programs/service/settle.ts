import type { Server } from 'node:http';

const QUIET_MILLISECONDS = 3000;

/**
 * Gives back the memory that starting took, about 9 MB, the first time that no request has come for a while. V8 does so
 * by itself only now and then. It stops the service for some 40 ms, so it is done once.
 */
export function settleWhenQuiet(servers: Server[]): void {
  const timer = setTimeout(() => {
    for (const server of servers) server.off('request', putOff);
    // Node can be built without its inspector. A session opens no port.
    collectGarbage().catch(() => {});
  }, QUIET_MILLISECONDS).unref();
  const putOff = (): void => void timer.refresh();
  for (const server of servers) server.on('request', putOff);
}

async function collectGarbage(): Promise<void> {
  const session = new (await import('node:inspector/promises')).Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage');
  // Disconnecting from within the answer would deadlock.
  setImmediate(() => session.disconnect());
}
