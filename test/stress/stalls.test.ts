import { once } from 'node:events';
import { request } from 'node:http';
import { expect, test } from 'vitest';
import { linkLimits } from '../../src/features/links/contract/limits.ts';
import { limits } from '../../src/platform/contract/limits.ts';
import { processes } from '../support/processes.ts';
import { guestOf, startService } from '../support/service.ts';
import { connectTally } from '../support/tally.ts';
import { crowdAt, isFull, isServed, roomy } from './crowd.ts';

const STALLED = isFull ? 1000 : 150;
const service = await startService();
const tally = await connectTally(service);
const share = () => service.share('tally/echo', { ...roomy, localOnly: true });
const megabytes = () => processes().find(({ pid }) => pid === service.pid).megabytes;

function open({ base, token }, path, { method, headers } = {}) {
  const options = { method, agent: false, headers: { authorization: `Bearer ${token}`, ...headers } };
  return request(base + path, options).on('error', () => {});
}

test('readers and writers that stall take bounded memory, and hold up no other link', {
  timeout: 300_000,
}, async () => {
  const guest = guestOf((await share()).url);
  // This letter takes three times the bytes in upper case.
  const large = await guest.run({ text: 'ΐ'.repeat(2_000_000) });
  const resultBytes = Buffer.byteLength(JSON.stringify(large));
  const crowd = crowdAt(await share());
  await isServed(crowd, 50);
  const before = megabytes();

  const readers = Array.from({ length: STALLED }, () => open(guest, `/runs/${large.id}`).end());
  const replies = await Promise.all(readers.map(async (reader) => (await once(reader, 'response'))[0]));
  const whole = replies.filter(({ headers }) => Number(headers['content-length']) === resultBytes);
  expect(whole.length).toBeGreaterThan(0);
  expect(whole.length * resultBytes).toBeLessThanOrEqual(linkLimits.leavingBytesPerLink);

  const headers = { 'content-type': 'application/json', 'content-length': limits.bodyBytes };
  const writers = Array.from({ length: STALLED }, () => open(guest, '/runs', { method: 'POST', headers }));
  for (const writer of writers) writer.write(Buffer.alloc(1_000_000, ' '));
  await isServed(crowd, 50);
  expect(megabytes() - before).toBeLessThan(400);

  // The long form waits for the service to drop them.
  if (!isFull) for (const stalled of [...readers, ...writers]) stalled.destroy();
  expect(await guest.finish(await guest.api('GET', `/runs/${large.id}`))).toEqual(large);
  await crowd.leave();
  await crowd.audit(service, tally);
});
