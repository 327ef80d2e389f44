import type { JSX } from 'preact';

export function ReachSettings(): JSX.Element | null {
  return null;
}
