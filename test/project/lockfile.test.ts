import { expect, test } from 'vitest';
import lockfile from '../../package-lock.json' with { type: 'json' };

test('the lockfile names no registry, so it works behind any mirror', () => {
  const withAddress = Object.entries(lockfile.packages).filter(([, entry]) => entry.resolved);
  expect(withAddress.map(([path]) => path)).toEqual([]);
});
