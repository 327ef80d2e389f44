import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { connectTally } from '../../../../test/support/tally.ts';
import { refusalStatus } from '../../../platform/contract/errors.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { linkLimits } from '../contract/limits.ts';
import { sharing } from './sharing.ts';

const service = sharing(await startInProcess());
const tally = await connectTally(service);
const { guestOf } = service;
const share = (settings) => service.share('tally/echo', { localOnly: true, ceiling: 'keep', ...settings });
const guest = guestOf((await share()).url);
const bodyWith = (input) => `{"requestId":"a-request-id-of-some-length","input":${input}}`;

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
  const headers = { authorization: `Bearer ${guest.token}`, 'content-type': 'application/json' };
  const reply = await service.request(`${guest.base}/runs`, { method: 'POST', headers, body });
  const [status, answer] = [reply.status, await reply.json()];
  expect([status, answer.error.code]).toEqual([400, code]);
  expect(JSON.stringify(answer.error)).toMatch(cause);
  expect(tally.calls()).toEqual([]);
  expect((await guest.api('GET', '/link')).runsLeft).toBe(20);
});

test.each([
  ['title', limits.titleLength, (size) => 'x'.repeat(size)],
  ['description', linkLimits.descriptionLength, (size) => 'x'.repeat(size)],
  ['runsLimit', linkLimits.runs, Number],
  ['lifeSeconds', limits.maxLifeSeconds, Number],
  ['parallel', linkLimits.parallel, Number],
])("a link's %s may be %i, and no more", async (setting, most, make) => {
  await share({ [setting]: make(most) });
  await expect(share({ [setting]: make(most + 1) })).rejects.toThrow(setting);
});

test('named links made at once', async () => {
  const make = (count) =>
    service.owner('POST', '/links/named', {
      toolId: 'tally/echo',
      localOnly: true,
      runsLimit: 1,
      holders: Array.from({ length: count }, (_, index) => String(index)),
    });
  expect(await make(linkLimits.namedLinksAtOnce)).toHaveLength(linkLimits.namedLinksAtOnce);
  await expect(make(linkLimits.namedLinksAtOnce + 1)).rejects.toThrow(`${linkLimits.namedLinksAtOnce}`);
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
