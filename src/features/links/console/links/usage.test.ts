import { expect, test } from 'vitest';
import { usageBars } from './usage.ts';

const HOUR = 3_600_000;
const noon = new Date(2026, 3, 10, 12).getTime();
const now = noon - (noon % HOUR) + 600_000;
const hoursAgo = (hours, succeeded, other = 0) => ({ hour: now - 600_000 - hours * HOUR, succeeded, other });

test('a young link is charted by the hour', () => {
  const { unit, bars } = usageBars([hoursAgo(2, 3, 1), hoursAgo(0, 5)], now - 3 * HOUR, now);
  expect(unit).toBe('hour');
  expect(bars).toHaveLength(24);
  expect(bars.slice(-3)).toMatchObject([{ succeeded: 3, other: 1 }, { succeeded: 0 }, { succeeded: 5 }]);
});

test('an older one by the local day, without what lies before the chart', () => {
  const usage = [hoursAgo(24 * 31, 9), hoursAgo(25, 1), hoursAgo(24, 2, 4), hoursAgo(1, 7)];
  const { unit, bars } = usageBars(usage, now - 24 * 40 * HOUR, now);
  expect(unit).toBe('day');
  expect(bars.filter(({ succeeded }) => succeeded > 0)).toEqual([
    { start: new Date(2026, 3, 9).getTime(), succeeded: 3, other: 4 },
    { start: new Date(2026, 3, 10).getTime(), succeeded: 7, other: 0 },
  ]);
});
