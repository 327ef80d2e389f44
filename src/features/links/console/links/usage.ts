import type { UsageByHour } from '../../contract/links.ts';

const HOUR = 3_600_000;

export interface UsageBar {
  start: number;
  succeeded: number;
  other: number;
}

/** The last 24 hours of a young link, and otherwise its last 30 days in the reader's time zone. */
export function usageBars(
  usage: UsageByHour,
  createdAt: number,
  now: number,
): { unit: 'hour' | 'day'; bars: UsageBar[] } {
  const thisHour = now - (now % HOUR);
  const unit = createdAt >= thisHour - 23 * HOUR ? 'hour' : 'day';
  const today = new Date(now);
  const starts =
    unit === 'hour'
      ? Array.from({ length: 24 }, (_, index) => thisHour - (23 - index) * HOUR)
      : Array.from({ length: 30 }, (_, index) =>
          new Date(today.getFullYear(), today.getMonth(), today.getDate() - (29 - index)).getTime(),
        );
  const bars = starts.map((start) => ({ start, succeeded: 0, other: 0 }));
  for (const { hour, succeeded, other } of usage) {
    const bar = bars.findLast(({ start }) => start <= hour);
    if (!bar) continue;
    bar.succeeded += succeeded;
    bar.other += other;
  }
  return { unit, bars };
}
