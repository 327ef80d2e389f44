import { expect, test } from 'vitest';
import { hashOf } from '../../../platform/system/keys.ts';
import { RunIndex } from './run-index.ts';

test('every run is found as the index grows, and ids that it never had suggest none', () => {
  const ids = Array.from({ length: 5000 }, (_, number) => hashOf(number).slice(0, 22));
  const index = new RunIndex(0);
  for (const [at, id] of ids.entries()) index.add(id, at + 1);
  expect(ids.flatMap((id) => index.candidates(id))).toEqual(ids.map((_, at) => at + 1));
  expect(ids.flatMap((id) => index.candidates(`${id}x`))).toEqual([]);
});

test('ids with the same hash are both suggested', () => {
  const index = new RunIndex(2);
  index.add('costarring', 1);
  index.add('liquid', 2);
  expect(index.candidates('liquid')).toEqual([1, 2]);
});
