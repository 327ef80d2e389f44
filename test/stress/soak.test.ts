import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { median } from '../../bench/support/measure.ts';
import { approve, connectAgent, nextRequest } from '../support/agent.ts';
import { familyOf } from '../support/processes.ts';
import { guestOf, realServer, startService } from '../support/service.ts';
import { isFull, roomy } from './crowd.ts';

const SECONDS = isFull ? 600 : 6;

test('memory and open files stay flat under a mixed load', { timeout: (SECONDS + 120) * 1000 }, async () => {
  const service = await startService();
  await service.connect('everything', ...realServer('everything'));
  await service.cli('pass', 'add', 'everything');
  const guest = guestOf((await service.share('everything/echo', { ...roomy, localOnly: true })).url);
  const agent = await connectAgent(service);
  let [isOver, rounds] = [false, 0];
  const loads = [
    ...Array(8).fill(async () => expect((await guest.run({ message: 'a' })).state).toBe('succeeded')),
    async () => expect(await agent.call('everything__echo', { message: 'a' })).toBe('Echo: a'),
    () => guest.run({ wrong: 1 }).catch(() => {}),
    async () => {
      await agent.call('sharelet_create_share', { tool_id: 'text/reading_time', title: 'Brief' });
      const { outcome } = await approve(service, await nextRequest(service));
      await guestOf((await service.owner('GET', `/links/${outcome}`)).url).run({ text: 'a' });
      await service.owner('POST', `/links/${outcome}/close`);
      await service.owner('GET', '/overview');
    },
  ].map(async (load) => {
    for (; !isOver; rounds++) await Promise.all([load(), sleep(5)]);
  });

  const samples = [];
  while (samples.length < SECONDS) {
    await sleep(1000);
    samples.push({
      megabytes: familyOf(service.pid)[0].megabytes,
      files: readdirSync(`/proc/${service.pid}/fd`).length,
    });
  }
  isOver = true;
  await Promise.all(loads);

  // In the first third, heaps and caches grow to size. In the short form they never finish, so it judges files alone.
  const [middle, last] = [samples.slice(SECONDS / 3, -SECONDS / 3), samples.slice(-SECONDS / 3)].map((part) => ({
    megabytes: median(part.map(({ megabytes }) => megabytes)),
    files: median(part.map(({ files }) => files)),
  }));
  expect(last.files).toBeLessThanOrEqual(middle.files + 15);
  if (!isFull) return;
  console.log(`${rounds} rounds`, { middle, last });
  expect(last.megabytes).toBeLessThanOrEqual(middle.megabytes * 1.1);
});
