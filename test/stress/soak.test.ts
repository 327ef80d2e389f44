import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { median } from '../../bench/support/measure.ts';
import { approve, connectAgent, nextRequest } from '../support/agent.ts';
import { familyOf } from '../support/processes.ts';
import { guestOf, realServer, root, startService, tempFolder } from '../support/service.ts';
import { isFull, roomy } from './crowd.ts';

/** In each of three stretches. They are counted and not timed, so that a slow machine is held to the same. */
const ROUNDS = isFull ? 150_000 : 3000;
/** Compiled code and bounded caches account for about half of this. A run that was never let go would add kilobytes. */
const HELD_BYTES_A_ROUND = 400;

test('memory and open files stay flat under a mixed load', { timeout: isFull ? 1_800_000 : 300_000 }, async () => {
  const probeFile = join(tempFolder(), 'heap');
  writeFileSync(probeFile, '');
  const service = await startService({
    nodeFlags: ['--expose-gc', '--require', join(root, 'test/support/heap-probe.cjs')],
    env: { HEAP_PROBE_FILE: probeFile },
  });
  await service.connect('everything', ...realServer('everything'));
  await service.cli('pass', 'add', 'everything');
  const guest = guestOf((await service.share('everything/echo', { ...roomy, localOnly: true })).url);
  const agent = await connectAgent(service);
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
  ];

  async function heldBytes() {
    const notes = () => readFileSync(probeFile, 'utf8').split('\n').slice(0, -1);
    const earlier = notes().length;
    process.kill(service.pid, 'SIGUSR2');
    await expect.poll(() => notes().length).toBe(earlier + 1);
    return Number(notes().at(-1));
  }

  async function stretch() {
    const [megabytes, files] = [[], []];
    let rounds = 0;
    async function sample() {
      for (; rounds < ROUNDS; await sleep(250)) {
        megabytes.push(familyOf(service.pid)[0].megabytes);
        files.push(readdirSync(`/proc/${service.pid}/fd`).length);
      }
    }
    async function repeat(load) {
      for (; rounds < ROUNDS; rounds++) await Promise.all([load(), sleep(5)]);
    }
    await Promise.all([sample(), ...loads.map(repeat)]);
    return { megabytes: median(megabytes), files: median(files), held: await heldBytes() };
  }

  // In the first, heaps and caches grow to size.
  const [, middle, last] = [await stretch(), await stretch(), await stretch()];
  console.log({ middle, last });
  expect(last.files).toBeLessThanOrEqual(middle.files + 15);
  expect(last.held - middle.held).toBeLessThanOrEqual(ROUNDS * HELD_BYTES_A_ROUND);
  // The process's size also counts garbage, which takes minutes to level off.
  expect(last.megabytes).toBeLessThanOrEqual(middle.megabytes * (isFull ? 1.1 : 2));
});
