import { expect, test } from 'vitest';
import { Store } from '../../../platform/store/store.ts';
import { migrations } from '../migrations.ts';
import { openResultTable } from './result-table.ts';

test('the oldest results make room for new ones', () => {
  const store = new Store(':memory:', [{ name: 'links', migrations }]);
  const results = openResultTable(store, 25_000);
  for (const run of [1, 2, 3, 4]) results.keep({ run, link: 1, awaitsGuest: false, guestJson: 'x'.repeat(10_000) });
  expect(store.db.prepare('SELECT run FROM results ORDER BY run').pluck().all()).toEqual([3, 4]);
});
