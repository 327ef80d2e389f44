import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { codeOf, connectTally } from '../../../../test/support/tally.ts';
import { sharing } from './sharing.ts';

const service = sharing(await startInProcess());
const tally = await connectTally(service);
const { guestOf } = service;

async function linkWith(settings = {}, tool = 'echo') {
  const link = await service.share(`tally/${tool}`, { localOnly: true, ratePerMinute: 0, ...settings });
  const used = async () => (await service.owner('GET', `/links/${link.id}`)).runsUsed;
  return { link, guest: guestOf(link.url), used };
}

test('200 simultaneous requests on a link of 20 runs call the tool 20 times', async () => {
  const { guest, used } = await linkWith();
  const outcomes = await Promise.all(
    Array.from({ length: 200 }, (_, index) =>
      guest.run({ text: `crowd ${index}` }).then(
        ({ state }) => state,
        ({ code, status }) => `${status} ${code}`,
      ),
    ),
  );
  expect(outcomes.filter((outcome) => outcome === 'succeeded')).toHaveLength(20);
  expect(outcomes.filter((outcome) => outcome === '429 exhausted')).toHaveLength(180);
  expect(tally.calls('crowd')).toHaveLength(20);
  expect(await used()).toBe(20);
});

test('the same request id gives the same run, even at once and on a used-up link', async () => {
  const { guest, used } = await linkWith({ runsLimit: 1 });
  const requestId = randomUUID();
  const runs = await Promise.all(Array.from({ length: 10 }, () => guest.start({ text: 'again', count: 1 }, requestId)));
  const replay = await guest.finish(await guest.start({ count: 1, text: 'again' }, requestId));
  expect(new Set(runs.map(({ id }) => id))).toEqual(new Set([replay.id]));
  expect(replay.result.content).toEqual([{ type: 'text', text: 'AGAIN' }]);
  expect(await codeOf(guest.start({ text: 'other' }, requestId))).toBe('request_conflict');
  expect(tally.calls('again')).toHaveLength(1);
  expect(await used()).toBe(1);
});

test('finding a run by its request starts none', async () => {
  const { guest, used } = await linkWith();
  const request = { input: { text: 'lost reply' }, requestId: randomUUID() };
  expect(await codeOf(guest.api('POST', '/runs/find', request))).toBe('not_found');
  expect(await used()).toBe(0);
  const { id } = await guest.api('POST', '/runs', request);
  expect(await guest.api('POST', '/runs/find', request)).toMatchObject({ id });
});

test("one link's runs are not found through another", async () => {
  const [first, second] = [await linkWith(), await linkWith()];
  const { id } = await first.guest.run({ text: 'mine' });
  expect(await codeOf(second.guest.api('GET', `/runs/${id}`))).toBe('not_found');
});

test('the rate limit counts only admitted runs, and says when to return', async () => {
  const { guest, used } = await linkWith({ ratePerMinute: 2 });
  expect(await codeOf(guest.start({ text: 5 }))).toBe('invalid_input');
  await guest.run({ text: 'rate' });
  await guest.run({ text: 'rate' });
  await expect(guest.start({ text: 'rate' })).rejects.toMatchObject({
    code: 'rate_limited',
    details: { retryAfterSeconds: expect.any(Number) },
  });
  expect(await used()).toBe(2);
});

test("a tool's error counts, and only the owner reads it", async () => {
  const { link, guest, used } = await linkWith({}, 'fail');
  const run = await guest.run({ text: 'x' });
  expect(run).toMatchObject({ state: 'failed', error: { code: 'tool_failed' } });
  expect(JSON.stringify(run)).not.toContain('/private');
  expect(await service.owner('GET', `/runs?link=${link.id}`)).toMatchObject([
    { state: 'failed', errorDetail: 'Cannot open /private/place' },
  ]);
  expect(await used()).toBe(1);
});

test('the lifetime ceiling is offered for raising, is enforced, and outlasts a restart', async () => {
  let own = sharing(await startInProcess({ options: { executionLimit: 2 } }));
  await connectTally(own);
  const share = (ceiling) => own.share('tally/echo', { localOnly: true, runsLimit: 5, ceiling });
  await expect(share()).rejects.toMatchObject({ code: 'ceiling_too_low', details: { data: { left: 2, needed: 5 } } });
  const guest = own.guestOf((await share('keep')).url);
  await guest.run({ text: 'a' });
  await guest.run({ text: 'b' });
  expect(await codeOf(guest.start({ text: 'c' }))).toBe('ceiling_reached');

  await own.stop();
  own = sharing(await startInProcess({ dataDir: own.dataDir }));
  expect((await own.owner('GET', '/ceilings')).execution).toEqual({ used: 2, limit: 2 });
  await share('raise');
  expect((await own.owner('GET', '/ceilings')).execution).toEqual({ used: 2, limit: 7 });
});
