import type { JSX } from 'preact';

/** A bar beside text that gives the same numbers, and so hidden from screen readers. */
export function Meter({ used, limit }: { used: number; limit: number }): JSX.Element {
  return (
    <span class="meter" aria-hidden="true">
      <span style={{ inlineSize: `${Math.min(100, (100 * used) / Math.max(1, limit))}%` }} />
    </span>
  );
}
