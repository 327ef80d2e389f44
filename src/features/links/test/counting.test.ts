import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { guestOf, startService } from '../../../../test/support/service.ts';
import { codeOf, connectTally } from '../../../../test/support/tally.ts';

const service = await startService();
const tally = await connectTally(service);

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

test('a full link queues in order, stalls no other, and refunds a run that is cancelled in the queue', async () => {
  const { guest, used } = await linkWith({ parallel: 1 });
  const first = await guest.start({ text: 'queue 1', waitFor: 'queue' });
  const second = await guest.start({ text: 'queue 2' });
  const third = await guest.start({ text: 'queue 3' });
  expect([first.state, second.queuePosition, third.queuePosition]).toEqual(['running', 1, 2]);
  expect((await (await linkWith()).guest.run({ text: 'beside' })).state).toBe('succeeded');

  const cancelled = await guest.finish(await guest.api('POST', `/runs/${second.id}/cancel`));
  expect(cancelled).toMatchObject({ state: 'cancelled', refunded: true });
  expect((await guest.api('GET', `/runs/${third.id}`)).queuePosition).toBe(1);
  tally.release('queue');
  expect((await guest.finish(third)).state).toBe('succeeded');
  expect(tally.calls('queue').map(({ text }) => text)).toEqual(['queue 1', 'queue 3']);
  expect(await used()).toBe(2);
});

test('a run that is cancelled after it reached the tool still counts', async () => {
  const { guest, used } = await linkWith();
  const { id } = await guest.start({ text: 'sent', waitFor: 'never' });
  await expect.poll(() => tally.calls('sent')).toHaveLength(1);
  const run = await guest.finish(await guest.api('POST', `/runs/${id}/cancel`));
  expect([run.state, run.refunded, await used()]).toEqual(['cancelled', undefined, 1]);
});

test.each(['pause', 'rotate', 'close'])('%s refunds a queued run, which is never sent', async (action) => {
  const { link, guest, used } = await linkWith({ parallel: 1 });
  await Promise.all([
    guest.start({ text: `${action} busy`, waitFor: action }),
    expect
      .poll(() => tally.calls(`${action} busy`))
      .toHaveLength(1)
      .then(() => guest.start({ text: `${action} waiting` })),
  ]);
  await service.owner('POST', `/links/${link.id}/${action}`);
  tally.release(action);
  const states = async () => (await service.owner('GET', `/runs?link=${link.id}`)).map(({ state }) => state);
  await expect.poll(states).toEqual(['interrupted', 'succeeded']);
  expect(tally.calls(`${action} waiting`)).toEqual([]);
  expect(await used()).toBe(1);
});

test('a changed definition refunds what is queued, and holds the link until the owner accepts it', async () => {
  const { link, guest, used } = await linkWith({ parallel: 1 }, 'changing');
  await guest.start({ text: 'change busy', waitFor: 'change' });
  const waiting = await guest.start({ text: 'change waiting' });
  tally.reword('Does something else.');
  await expect.poll(async () => (await service.owner('GET', `/links/${link.id}`)).status).toBe('held');
  tally.release('change');
  expect(await guest.finish(waiting)).toMatchObject({ error: { code: 'tool_changed' }, refunded: true });
  await expect(guest.start({ text: 'change held' })).rejects.toMatchObject({ code: 'tool_changed', status: 409 });
  expect([tally.calls('change').length, await used()]).toEqual([1, 1]);

  const [{ id, fingerprint }] = await service.owner('GET', '/held-tools');
  await service.owner('POST', '/held-tools/accept', { tools: [{ id, fingerprint }] });
  expect((await guest.run({ text: 'accepted' })).state).toBe('succeeded');
});

test('the lifetime ceiling is offered for raising, is enforced, and outlasts a restart', async () => {
  let own = await startService({ args: ['--execution-limit', '2'] });
  const share = (ceiling) => own.share('text/text_cleanup', { localOnly: true, runsLimit: 5, ceiling });
  await expect(share()).rejects.toMatchObject({ code: 'ceiling_too_low', details: { data: { left: 2, needed: 5 } } });
  const guest = guestOf((await share('keep')).url);
  await guest.run({ text: 'a' });
  await guest.run({ text: 'b' });
  expect(await codeOf(guest.start({ text: 'c' }))).toBe('ceiling_reached');

  await own.stop();
  own = await startService({ dataDir: own.dataDir });
  expect((await own.owner('GET', '/ceilings')).execution).toEqual({ used: 2, limit: 2 });
  await share('raise');
  expect((await own.owner('GET', '/ceilings')).execution).toEqual({ used: 2, limit: 7 });
});
