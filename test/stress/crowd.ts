import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { hasEnded } from '../../src/features/links/contract/runs.ts';
import { guestOf } from '../support/service.ts';

/** `npm run stress` runs the long form of each test here, and `npm test` the short one. */
export const isFull = process.env.STRESS === 'full';
export const roomy = { runsLimit: 1_000_000, ratePerMinute: 0, parallel: 8, ceiling: 'raise' };

/**
 * Guests who keep running the tally's echo on a link, and send a request again until they hear how it ended.
 * `post` is one way to the link's `POST /runs`, which may fail at any time.
 */
export function crowdAt(link, { size = 8, post = (body) => guestOf(link.localUrl).api('POST', '/runs', body) } = {}) {
  const heard = new Map();
  let isLeaving = false;

  async function guest() {
    while (!isLeaving) {
      const requestId = randomUUID();
      heard.set(requestId, undefined);
      while (!isLeaving && !(heard.get(requestId) && hasEnded(heard.get(requestId).state))) {
        const run = await post({ input: { text: requestId }, requestId }).catch(() => undefined);
        if (run?.state) heard.set(requestId, run);
        else await sleep(50);
      }
    }
  }
  const guests = Promise.all(Array.from({ length: size }, guest));

  return {
    succeeded: () => [...heard.values()].filter((run) => run?.state === 'succeeded').length,
    async leave() {
      isLeaving = true;
      await guests;
    },
    /** Every run that a guest heard of is as it was told, and the link was charged for exactly those not refunded. */
    async audit(service, tally) {
      const { api, finish } = guestOf(link.localUrl);
      const called = new Set(tally.calls().map(({ text }) => text));
      let charged = 0;
      for (const [requestId, told] of heard) {
        const run = await api('POST', '/runs/find', { input: { text: requestId }, requestId }).then(finish, (error) =>
          error.code === 'not_found' ? undefined : Promise.reject(error),
        );
        if (told) expect(run).toMatchObject(hasEnded(told.state) ? told : { id: told.id });
        if (run?.result) expect(run.result.content[0].text).toBe(requestId.toUpperCase());
        if (run && !run.refunded) charged++;
        else expect(called.has(requestId)).toBe(false);
      }
      expect(called.size).toBe(tally.calls().length);
      expect(charged).toBeLessThanOrEqual(link.runsLimit);
      expect((await service.owner('GET', `/links/${link.id}`)).runsUsed).toBe(charged);
      return charged;
    },
  };
}

/** Waits until a crowd has had more runs succeed. */
export async function isServed(crowd, runs = 5) {
  const before = crowd.succeeded();
  await expect.poll(crowd.succeeded, { timeout: 80_000 }).toBeGreaterThanOrEqual(before + runs);
}
