import { expect, test } from 'vitest';
import { approve, connectAgent, nextRequest } from '../support/agent.ts';
import { movableClock } from '../support/clock.ts';
import { guestOf, startService } from '../support/service.ts';
import { codeOf, connectTally, filesHolding } from '../support/tally.ts';
import { crowdAt, isServed, roomy } from './crowd.ts';

const DAY = 86_400_000;
const clock = movableClock();
const service = await startService({ env: clock.env });
const tally = await connectTally(service);

test('runs go on, and are counted exactly, while the clock jumps both ways', async () => {
  const link = await service.share('tally/echo', { ...roomy, localOnly: true, ratePerMinute: 1_000_000 });
  const crowd = crowdAt(link);
  for (const ahead of [DAY, -400 * DAY, 3_600_000, -1000, 0]) {
    clock.setAhead(ahead);
    await isServed(crowd, 20);
  }
  await crowd.leave();
  await crowd.audit(service, tally);
});

test('a clock that is set back neither revives what has expired nor blocks a rate-limited link', async () => {
  const brief = guestOf((await service.share('tally/echo', { localOnly: true, lifeSeconds: 3600 })).url);
  const paced = guestOf((await service.share('tally/echo', { localOnly: true, ratePerMinute: 1 })).url);
  await brief.run({ text: 'until purged' });
  await (await connectAgent(service)).call('sharelet_create_share', { tool_id: 'tally/echo', title: 'Late' });
  const request = await nextRequest(service);

  clock.setAhead(DAY);
  expect(await codeOf(brief.run({ text: 'a' }))).toBe('expired');
  expect(await codeOf(approve(service, request))).not.toBe('accepted');
  await paced.run({ text: 'a' });
  await expect.poll(() => filesHolding(service.dataDir, 'UNTIL PURGED')).toEqual([]);

  clock.setAhead(0);
  expect(await codeOf(brief.run({ text: 'a' }))).toBe('expired');
  expect(await codeOf(approve(service, request))).not.toBe('accepted');
  expect(await codeOf(paced.run({ text: 'b' }))).toBe('accepted');
  expect(await codeOf(paced.run({ text: 'c' }))).toBe('rate_limited');
});
