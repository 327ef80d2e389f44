import { once } from 'node:events';
import { request } from 'node:http';
import Fastify from 'fastify';
import { expect, test } from 'vitest';
import { send } from '../../../../test/support/raw-http.ts';
import { atFileEnd, guestOf, startService } from '../../../../test/support/service.ts';
import { connectTally } from '../../../../test/support/tally.ts';
import { refusalStatus } from '../../../platform/contract/errors.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { asRefusal } from '../../../platform/doors/http.ts';
import { guardAgainstSlowSenders } from '../guest/slow-senders.ts';

const service = await startService();
const tally = await connectTally(service);
const link = await service.share('tally/echo', { localOnly: true });
const guest = guestOf(link.url);
const bodyWith = (input) => `{"requestId":"a-request-id-of-some-length","input":${input}}`;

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

test.each([
  ['broken JSON', '{"input":', 'invalid_request', /JSON/],
  ['no request id', '{"input":{}}', 'invalid_request', /requestId/],
  ['a short request id', '{"input":{},"requestId":"1"}', 'invalid_request', /16 to 80/],
  ['a missing input', bodyWith('{}'), 'invalid_input', /text/],
  ['a wrong type', bodyWith('{"text":"a","count":"1"}'), 'invalid_input', /count/],
  ['an undeclared input', bodyWith('{"text":"a","extra":1}'), 'invalid_input', /extra/],
  ['a number too large to hold', bodyWith('{"text":"a","count":1e999}'), 'invalid_input', /count/],
  ['a 64-bit id', bodyWith('{"text":"a","count":1234567890123456789}'), 'invalid_input', /exactly/],
  ['a list for an input', bodyWith('[]'), 'invalid_input', /object/],
  ['a prototype', bodyWith('{"text":"a","__proto__":{"a":1}}'), 'invalid_request', /./],
  ['deep nesting', bodyWith(`{"text":${'['.repeat(200_000)}${']'.repeat(200_000)}}`), 'invalid_input', /levels/],
])('%s is refused with its cause, at no cost', async (_name, body, code, cause) => {
  const { status, answer } = await send(`${guest.base}/runs`, { method: 'POST', key: guest.token, body });
  expect([status, answer.error.code]).toEqual([400, code]);
  expect(JSON.stringify(answer.error)).toMatch(cause);
  expect(tally.calls()).toEqual([]);
  expect((await guest.api('GET', '/link')).runsLeft).toBe(20);
});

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

test('the statuses that callers branch on stay as documented', () => {
  expect(refusalStatus).toMatchObject({
    invalid_input: 400,
    unknown_link: 404,
    request_conflict: 409,
    tool_changed: 409,
    closed: 410,
    expired: 410,
    too_large: 413,
    exhausted: 429,
    rate_limited: 429,
    tool_unavailable: 503,
    service_unavailable: 503,
  });
});
