import { expect, onTestFinished, test, vi } from 'vitest';
import { foldBursts } from './folding.ts';

test('a burst rings once, and the next ring keeps its distance', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const rings = [];
  const post = foldBursts((ring) => rings.push(ring));
  for (const text of ['a', 'a', 'b', 'c', 'd']) post({ kind: 'request', text, approvalId: text });
  vi.advanceTimersByTime(1000);
  post({ kind: 'request', text: 'e', approvalId: 'e' });
  vi.advanceTimersByTime(5000);
  expect(rings).toEqual([{ text: 'a\nb\nc\nand 2 more' }]);
  vi.advanceTimersByTime(60_000);
  expect(rings.slice(1)).toEqual([{ text: 'e', approvalId: 'e' }]);
});
