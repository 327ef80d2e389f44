import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { guestOf, startService } from '../../../../test/support/service.ts';
import { connectTally } from '../../../../test/support/tally.ts';

test('after kill -9 under load, no run is repeated and no acknowledged run is lost', async () => {
  let service = await startService();
  const tally = await connectTally(service);
  const link = await service.share('tally/echo', { runsLimit: 10_000, ratePerMinute: 0, parallel: 4 });
  const guest = guestOf(link.localUrl);
  const sent = new Map();

  async function keepSending() {
    for (;;) {
      const requestId = randomUUID();
      sent.set(requestId, undefined);
      sent.set(requestId, await guest.start({ text: requestId }, requestId));
    }
  }
  for (const killAfter of [40, 150, 300]) {
    const senders = Promise.allSettled(Array.from({ length: 16 }, keepSending));
    const before = tally.calls().length;
    await expect.poll(() => tally.calls().length - before, { interval: 5 }).toBeGreaterThan(killAfter);
    await service.stop('SIGKILL');
    await senders;
    service = await service.restart();
  }

  // Each guest sends its request again, as one does that has had no reply.
  const counted = [];
  for (const [requestId, acknowledged] of sent) {
    const run = await guest.finish(await guest.start({ text: requestId }, requestId));
    if (acknowledged) expect(run.id).toBe(acknowledged.id);
    if (acknowledged?.result) expect(run).toEqual(acknowledged);
    if (!run.refunded) counted.push(requestId);
  }
  const called = tally.calls().map(({ text }) => text);
  expect(new Set(called).size).toBe(called.length);
  expect(counted).toEqual(expect.arrayContaining(called));
  expect((await service.owner('GET', `/links/${link.id}`)).runsUsed).toBe(counted.length);
  expect((await service.owner('GET', '/ceilings')).execution.used).toBe(counted.length);
});

test.each(['SIGKILL', 'SIGTERM'])('after %s a queued run is refunded, and one that was sent is not', async (signal) => {
  let service = await startService();
  const tally = await connectTally(service);
  const link = await service.share('tally/echo', { parallel: 1 });
  const guest = guestOf(link.localUrl);
  const running = await guest.start({ text: 'running', waitFor: 'never' });
  const queued = await guest.start({ text: 'queued' });
  await expect.poll(() => tally.calls()).toHaveLength(1);

  service = await service.restart(signal);
  const stopped = { state: 'interrupted', error: expect.objectContaining({ code: 'service_stopped' }) };
  expect(await guest.api('GET', `/runs/${running.id}`)).toEqual({ id: running.id, ...stopped });
  expect(await guest.api('GET', `/runs/${queued.id}`)).toEqual({ id: queued.id, ...stopped, refunded: true });
  expect((await service.owner('GET', `/links/${link.id}`)).runsUsed).toBe(1);
  expect(tally.calls()).toHaveLength(1);
});
