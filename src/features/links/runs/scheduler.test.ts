import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LiveRun } from './live-run.ts';
import { Scheduler } from './scheduler.ts';

const limits = { queuedPerLink: 4, queuedBytesPerLink: 100, queuedInAll: 6, queuedBytesInAll: 150, runningInAll: 3 };
const runOf = (seq, parallel, bytes = 1) => new LiveRun('id', { seq, parallel }, '', bytes);
const isQueued = (run) => run.view.queuePosition !== undefined;

test('links take turns once all the places are in use', () => {
  const scheduler = new Scheduler(limits);
  const [a1, a2, b1, a3, a4, b2] = [1, 1, 2, 1, 1, 2].map((seq) => runOf(seq, 8));
  for (const run of [a1, a2, b1, a3, a4, b2]) scheduler.enter(run);
  scheduler.leave(a1);
  scheduler.leave(a2);
  expect([a3, a4, b2].map(isQueued)).toEqual([false, true, false]);
});

test('a queue is bounded in runs and in bytes', () => {
  const scheduler = new Scheduler(limits);
  for (const bytes of [1, 90]) scheduler.enter(runOf(1, 1, bytes));
  expect(() => scheduler.refuseIfFull(1, 11)).toThrow('Too many runs');
  for (const bytes of [1, 1, 1]) scheduler.enter(runOf(1, 1, bytes));
  expect(() => scheduler.refuseIfFull(1, 1)).toThrow('Too many runs');
  expect(scheduler.refuseIfFull(2, 1000)).toBeUndefined();
});

test('in any order of events, each link with work has a turn, within its limit and in order', () => {
  const steps = fc.array(fc.record({ enters: fc.boolean(), pick: fc.nat(50) }), { maxLength: 80, size: 'max' });
  fc.assert(
    fc.property(steps, (events) => {
      const scheduler = new Scheduler(limits);
      const runs = [];
      for (const { enters, pick } of events) {
        if (enters) scheduler.enter(runs[runs.push(runOf(pick % 4, (pick % 4) + 1)) - 1]);
        else if (runs.length > 0) scheduler.leave(runs.splice(pick % runs.length, 1)[0]);
        for (const { link } of runs) {
          const own = runs.filter((run) => run.link.seq === link.seq);
          const positions = own.filter(isQueued).map((run) => run.view.queuePosition);
          expect(positions).toEqual(positions.map((_, index) => index + 1));
          expect(own.length - positions.length).toBeGreaterThan(0);
          expect(own.length - positions.length).toBeLessThanOrEqual(link.parallel);
        }
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});
