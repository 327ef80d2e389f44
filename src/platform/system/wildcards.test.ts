import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesWildcard, wildcardSource } from './wildcards.ts';

test.each([
  ['delete_*', 'delete_', true],
  ['delete_*', 'delete_\nall', true],
  ['delete_*', 'Delete_all', false],
  ['a*a', 'a', false],
  ['a.c', 'abc', false],
  ['*b*b*', 'abab', true],
])('%j fits %j: %s', (pattern, name, expected) => {
  expect(matchesWildcard(pattern, name)).toBe(expected);
});

test('the regular expression of a pattern fits the same names', () => {
  const text = fc.string({ unit: fc.constantFrom(...'aab**.-(\\\n'), maxLength: 5 });
  const property = fc.property(text, text, (pattern, name) => {
    expect(new RegExp(`^${wildcardSource(pattern)}$`).test(name)).toBe(matchesWildcard(pattern, name));
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
