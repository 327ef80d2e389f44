import { expect, test } from 'vitest';
import { LentSignal } from './lent-signal.ts';

test('a signal is lent again only if it is clean, and its earlier holder can no longer abort it', () => {
  const [aborted, heard, clean] = [new LentSignal(), new LentSignal(), new LentSignal()];
  aborted.abort();
  heard.signal.addEventListener('abort', () => {});
  for (const each of [clean, clean, heard, aborted]) each.giveBack();
  const [next, other] = [new LentSignal(), new LentSignal()];
  expect(next.signal).toBe(clean.signal);
  expect([aborted, heard, clean].some(({ signal }) => signal === other.signal)).toBe(false);
  clean.abort();
  expect(next.signal.aborted).toBe(false);
});
