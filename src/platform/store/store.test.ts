import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../test/support/service.ts';
import { FORMAT_VERSION, Store } from './store.ts';

function openStore() {
  const file = join(tempFolder(), 'store.sqlite');
  const store = new Store(file, [{ format: 1, sql: 'CREATE TABLE notes (text TEXT)' }]);
  const add = (text) => store.db.prepare('INSERT INTO notes VALUES (?)').run(text);
  const onDisk = () => new Database(file, { readonly: true }).prepare('SELECT text FROM notes').pluck().all();
  return { file, store, add, onDisk };
}

test('writes of one turn are committed together, and one that throws takes back only itself', async () => {
  const { store, add, onDisk } = openStore();
  const writes = [
    store.write(() => add('first')),
    store.write(() => {
      add('taken back');
      throw new Error('no');
    }),
    store.write(() => add('last')),
  ];
  expect(onDisk()).toEqual([]);
  expect((await Promise.allSettled(writes)).map(({ status }) => status)).toEqual([
    'fulfilled',
    'rejected',
    'fulfilled',
  ]);
  expect(onDisk()).toEqual(['first', 'last']);
});

test('with a full disk, a write is acknowledged only if it was kept, and later ones work again', async () => {
  const { store, add, onDisk } = openStore();
  store.db.pragma('max_page_count = 5');
  const [small, large] = await Promise.allSettled([
    store.write(() => add('small')),
    store.write(() => add('x'.repeat(1e6))),
  ]);
  expect(large.reason).toMatchObject({ code: 'service_unavailable', message: expect.stringContaining('full') });
  expect(onDisk()).toEqual(small.status === 'fulfilled' ? ['small'] : []);
  await store.write(() => add('later'));
  expect(onDisk()).toContain('later');
});

test('a store from a newer release is refused untouched', () => {
  const { file, store } = openStore();
  store.db.pragma(`user_version = ${FORMAT_VERSION + 1}`);
  store.close();
  const before = readFileSync(file);
  expect(() => new Store(file, [])).toThrow('newer Sharelet');
  expect(readFileSync(file)).toEqual(before);
});
