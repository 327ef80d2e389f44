import { once } from 'node:events';
import { request } from 'node:http';
import Fastify from 'fastify';
import { expect, test } from 'vitest';
import { atFileEnd, guestOf, startService } from '../../../../test/support/service.ts';
import { connectTally } from '../../../../test/support/tally.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { asRefusal } from '../../../platform/doors/http.ts';
import { guardAgainstSlowSenders } from '../guest/slow-clients.ts';

const service = await startService();
await connectTally(service);
const link = await service.share('tally/echo', { localOnly: true });
const guest = guestOf(link.url);

/** A request whose body never arrives in full. */
function stall(url, token, bytes) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', 'content-length': bytes };
  const sent = request(url, { method: 'POST', agent: false, headers }).on('error', () => {});
  atFileEnd(() => sent.destroy());
  sent.write('{');
  return once(sent, 'response').then(
    ([reply]) => reply.statusCode,
    () => 'closed',
  );
}

test('an oversized body is refused by its length, and one just under the limit runs', async () => {
  expect(await stall(`${guest.base}/runs`, guest.token, limits.bodyBytes + 1)).toBe(413);
  const run = await guest.run({ text: 'a'.repeat(limits.bodyBytes - 200) });
  expect(run.result.content[0].text).toHaveLength(limits.bodyBytes - 200);
});

test('stalled senders on one link are bounded, and shut out neither its other guests nor another link', async () => {
  const stalled = Array.from({ length: 12 }, () => stall(`${guest.base}/runs`, guest.token, limits.bodyBytes));
  expect(await Promise.race(stalled)).toBe(429);
  expect((await guest.run({ text: 'small' })).state).toBe('succeeded');
  const other = guestOf((await service.share('tally/echo', { localOnly: true })).url);
  expect((await other.run({ text: 'b'.repeat(1_000_000) })).state).toBe('succeeded');
});

test('a body that takes too long is refused', async () => {
  const app = Fastify({ forceCloseConnections: true });
  atFileEnd(() => app.close());
  const watchBody = guardAgainstSlowSenders(0.05);
  app.setErrorHandler((error, _request, reply) => reply.status(asRefusal(error).status).send());
  app.addHook('onRequest', async (...exchange) => watchBody('link', ...exchange));
  app.post('/', () => 'read');
  expect(await stall(await app.listen({ host: '127.0.0.1', port: 0 }), '', 100)).toBe(408);
});
