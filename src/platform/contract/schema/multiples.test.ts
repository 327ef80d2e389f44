import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isMultipleOf } from './multiples.ts';

test.each([
  [0, 0.01, true],
  [-0.07, 0.01, true],
  [0.075, 0.01, false],
  [1e-12, 0.01, false],
  [1.000000000001, 1, false],
  [7.5, 2.5, true],
  [1e308, 1e-300, true],
  [1e22, 3, false],
  [3e-7, 1e-7, true],
  [5, 0, true],
])('%d as a multiple of %d: %s', (value, step, expected) => {
  expect(isMultipleOf(value, step)).toBe(expected);
});

test('every amount in whole cents is a multiple of 0.01, and none with a further digit', () => {
  const property = fc.property(fc.bigInt({ min: -(10n ** 14n), max: 10n ** 14n }), (mills) => {
    expect(isMultipleOf(Number(`${mills}e-3`), 0.01)).toBe(mills % 10n === 0n);
    expect(isMultipleOf(Number(`${mills}e-2`), 0.01)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
