import { expect, test } from 'vitest';
import { Store } from '../../../platform/store/store.ts';
import { migrations } from '../migrations.ts';
import { openResultTable } from './result-table.ts';

function openTable(totalBytes) {
  const store = new Store(':memory:', [{ name: 'links', migrations }]);
  const results = openResultTable(store, totalBytes);
  async function add(run, link, parts, ownerDetail) {
    const guestJson = { parts, bytes: Buffer.byteLength(parts.join('')) };
    await results.saveParts(run, guestJson);
    await results.keep({ run, link, awaitsGuest: false, guestJson, ownerDetail });
    await results.trim();
  }
  const column = (query) => store.db.prepare(query).pluck().all();
  return { results, add, column, total: () => column("SELECT amount FROM totals WHERE name = 'result_bytes'")[0] };
}

test('the oldest results make room for new ones', async () => {
  const { add, column, total } = openTable(25_000);
  for (const run of [1, 2, 3, 4]) await add(run, 1, ['x'.repeat(5000), 'y'.repeat(5000)]);
  expect(column('SELECT run FROM results ORDER BY run')).toEqual([3, 4]);
  expect(column('SELECT run FROM result_parts ORDER BY run')).toEqual([3, 4]);
  expect(total()).toBe(20_000);
});

test("a result in parts is read whole, and its size leaves out the owner's detail", async () => {
  const { results, add } = openTable(1000);
  await add(1, 1, ['één', 'two', 'three'], 'détail');
  expect(await results.find(1).read()).toEqual({ parts: ['één', 'two', 'three'], bytes: 13 });
});

test('purges at the same time remove only their link, and count each result once', async () => {
  const { results, add, column, total } = openTable(1e6);
  await Promise.all(Array.from({ length: 1200 }, (_, run) => add(run, run === 7 ? 2 : 1, ['a', 'b'])));
  const found = results.find(1);
  await Promise.all([results.purge({ seq: 1 }), results.purge({ seq: 1 })]);
  expect([column('SELECT run FROM results'), column('SELECT run FROM result_parts'), total()]).toEqual([[7], [7], 2]);
  expect(await found.read()).toBeUndefined();
});

test('parts whose result was never kept are removed at the next start', async () => {
  const { results, add, column } = openTable(1000);
  await add(1, 1, ['a', 'b']);
  await results.saveParts(2, { parts: ['c', 'd'], bytes: 2 });
  await results.recover();
  expect(column('SELECT text FROM result_parts')).toEqual(['b']);
});
