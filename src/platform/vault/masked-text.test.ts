import { expect, test } from 'vitest';
import { atOnce } from '../system/slices.ts';
import { maskDeepInSteps } from './masked-text.ts';
import { createMasker } from './masking/masker.ts';

test('a large value is masked in many steps, just as it is at once', () => {
  const value = 'k9Xw2LmQ7vRt4ZpA';
  const masker = createMasker([{ value, marker: '•••' }]);
  const long = (offset) => `${'é '.repeat(100_000)}${'.'.repeat(offset)}${value} and on`;
  const given = {
    [value]: Array.from({ length: 5000 }, (_, id) => ({ id, [id % 999 ? 'name' : value]: id % 777 ? 'plain' : value })),
    texts: [long(0), long(4 * 65_536 - 200_008), `${'clean '.repeat(50_000)}\ud800`],
    bytes: [...Buffer.from(long(0))],
  };
  const masked = JSON.stringify(atOnce(maskDeepInSteps(given, masker)));
  expect(masked === JSON.stringify(masker.maskDeep(given))).toBe(true);
  expect([masked.includes(value), masked.includes(Buffer.from(value).join())]).toEqual([false, false]);
  expect(masked).toContain('clean \\ud800');
  expect([...maskDeepInSteps(given.texts[0], masker)].length).toBeGreaterThan(3);
});
