import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { guestOf, startService } from '../../../../test/support/service.ts';
import { codeOf, connectTally, filesHolding } from '../../../../test/support/tally.ts';

test('a large input and its result outlast a kill whole, and closing the link leaves none of it', async () => {
  let service = await startService();
  await connectTally(service);
  const link = await service.share('tally/echo', { runsLimit: 1 });
  const guest = guestOf(link.localUrl);
  const [requestId, text] = [randomUUID(), 'marker é😀 "\\\n'.repeat(150_000)];
  const run = await guest.finish(await guest.start({ text, count: 1 }, requestId));
  expect(run.result.content[0].text === text.toUpperCase()).toBe(true);

  service = await service.restart('SIGKILL');
  expect(JSON.stringify(await guest.start({ count: 1, text }, requestId)) === JSON.stringify(run)).toBe(true);
  expect(await codeOf(guest.start({ text: `${text}.`, count: 1 }, requestId))).toBe('request_conflict');
  expect(await codeOf(guest.start({ text }))).toBe('exhausted');
  expect(filesHolding(service.dataDir, 'MARKER')).not.toEqual([]);
  await service.owner('POST', `/links/${link.id}/close`);
  expect(filesHolding(service.dataDir, 'MARKER')).toEqual([]);
});
