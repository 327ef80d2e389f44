import { expect, test, vi } from 'vitest';
import { awakeTimeout } from './awake.ts';

test('a time limit counts only the time that the process was awake', () => {
  vi.useFakeTimers({ toFake: ['performance', 'setTimeout'] });
  let beat = () => {};
  vi.stubGlobal('setInterval', (callback) => {
    beat = callback;
    return { unref() {} };
  });
  const stayAwake = (seconds) => {
    for (let second = 0; second < seconds; second++) {
      vi.advanceTimersByTime(1000);
      beat();
    }
  };
  const signal = awakeTimeout(180_000);
  stayAwake(2);
  // No beat comes while it is suspended, and the timer falls due meanwhile.
  vi.advanceTimersByTime(195_000);
  stayAwake(170);
  expect(signal.aborted).toBe(false);
  stayAwake(10);
  expect(signal.reason.name).toBe('TimeoutError');
});
