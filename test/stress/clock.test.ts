import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approve, connectAgent, nextRequest } from '../support/agent.ts';
import { guestOf, startService, tempFolder } from '../support/service.ts';
import { codeOf, connectTally, filesHolding } from '../support/tally.ts';
import { crowdAt, isServed, roomy } from './crowd.ts';

const DAY = 86_400_000;
const clockFile = join(tempFolder(), 'ahead');
const service = await startService({
  env: { CLOCK_FILE: clockFile, NODE_OPTIONS: `--import=${new URL('movable-clock.mjs', import.meta.url)}` },
});
const tally = await connectTally(service);

async function moveClock(ahead) {
  writeFileSync(clockFile, String(ahead));
  process.kill(service.pid, 'SIGUSR2');
  await expect.poll(() => existsSync(clockFile)).toBe(false);
}

test('runs go on, and are counted exactly, while the clock jumps both ways', async () => {
  const link = await service.share('tally/echo', { ...roomy, localOnly: true, ratePerMinute: 1_000_000 });
  const crowd = crowdAt(link);
  for (const ahead of [DAY, -400 * DAY, 3_600_000, -1000, 0]) {
    await moveClock(ahead);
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

  await moveClock(DAY);
  expect(await codeOf(brief.run({ text: 'a' }))).toBe('expired');
  expect(await codeOf(approve(service, request))).not.toBe('accepted');
  await paced.run({ text: 'a' });
  await expect.poll(() => filesHolding(service.dataDir, 'UNTIL PURGED')).toEqual([]);

  await moveClock(0);
  expect(await codeOf(brief.run({ text: 'a' }))).toBe('expired');
  expect(await codeOf(approve(service, request))).not.toBe('accepted');
  expect(await codeOf(paced.run({ text: 'b' }))).toBe('accepted');
  expect(await codeOf(paced.run({ text: 'c' }))).toBe('rate_limited');
});
