import { expect, test } from 'vitest';
import { guestOf, startService } from '../../../../test/support/service.ts';
import { connectTally } from '../../../../test/support/tally.ts';

const service = await startService();
const tally = await connectTally(service);

async function linkWith(settings = {}, tool = 'echo') {
  const link = await service.share(`tally/${tool}`, { localOnly: true, ratePerMinute: 0, ...settings });
  const used = async () => (await service.owner('GET', `/links/${link.id}`)).runsUsed;
  return { link, guest: guestOf(link.url), used };
}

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
