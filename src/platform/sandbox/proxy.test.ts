import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { afterAll, expect, test, vi } from 'vitest';
import { createProxy } from './proxy.ts';

const lookup = vi.hoisted(() => vi.fn(async () => [{ address: '127.0.0.1', family: 4 }]));
vi.mock('node:dns/promises', () => ({ lookup }));

async function portOf(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterAll(() => server.close().closeAllConnections());
  return server.address().port;
}

const port = await portOf(createServer((_request, response) => response.end()));
const hosts = [`named.invalid:${port}`, `*.wild.invalid:${port}`];
const proxyPort = await portOf(
  createProxy({ rules: () => ({ isPublicOpen: false, hosts }), onBlocked: () => {}, refusal: String }),
);

test.each([
  ['named.invalid', 200, 1],
  ['NAMED.invalid', 200, 1],
  ['a.wild.invalid', 403, 1],
  ['a.named.invalid', 403, 0],
  ['notwild.invalid', 403, 0],
  ['named.invalid@other.invalid', 403, 0],
])('%s, which points at this computer, gets %i after %i look-ups', async (name, status, lookups) => {
  lookup.mockClear();
  const [reply] = await once(get({ host: '127.0.0.1', port: proxyPort, path: `http://${name}:${port}/` }), 'response');
  expect([reply.resume().statusCode, lookup.mock.calls.length]).toEqual([status, lookups]);
});
