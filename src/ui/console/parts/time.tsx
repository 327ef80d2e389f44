import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { formatDateTime, formatRelative } from '../../format.ts';

const tick = signal(0);
setInterval(() => tick.value++, 15_000);

/** The present time. A component that reads it is drawn again as time passes. */
export function now(): number {
  tick.value;
  return Date.now();
}

export function RelativeTime({ time }: { time: number }): JSX.Element {
  return (
    <time dateTime={new Date(time).toISOString()} title={formatDateTime(time)}>
      {formatRelative(time, now())}
    </time>
  );
}
