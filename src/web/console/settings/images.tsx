import type { JSX } from 'preact';

export function ImageSettings(): JSX.Element | null {
  return null;
}
