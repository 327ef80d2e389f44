import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ExpiringMap } from './expiring-map.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

test('a value lasts until its time, counted from when it was last set', () => {
  const tickets = new ExpiringMap<number>(10);
  expect(tickets.set('a', 1)).toBe(10_000);
  tickets.set('b', 2);
  vi.setSystemTime(9999);
  tickets.set('b', 3);
  expect(tickets.values()).toEqual([1, 3]);
  vi.setSystemTime(10_000);
  expect([tickets.get('a'), tickets.take('a'), tickets.values()]).toEqual([undefined, undefined, [3]]);
});

test('a value can be taken once', () => {
  const tickets = new ExpiringMap<number>(10);
  tickets.set('a', 1);
  expect([tickets.get('a'), tickets.take('a'), tickets.take('a')]).toEqual([1, 1, undefined]);
});
