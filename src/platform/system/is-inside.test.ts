import { expect, test } from 'vitest';
import { isInside } from './is-inside.ts';

test.each([
  ['/a/b', '/a/b', true],
  ['/a/b', '/a/b/..c', true],
  ['/a/b', '/a/bc', false],
  ['/a/b', '/a', false],
  ['/', '/a', true],
  ['/a/b/', '/a/b', true],
  ['/a/b', '/a/./b//c', true],
  ['/a/b', '/a/b/../c', false],
  ['/a/b', '/a/b/..', false],
  ['.cache', '.cache/uv', true],
  ['.cache', '.cache-old', false],
])('%s holds %s: %s', (folder, path, expected) => {
  expect(isInside(folder, path)).toBe(expected);
});
