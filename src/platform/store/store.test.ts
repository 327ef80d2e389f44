import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../test/support/service.ts';
import { FORMAT_VERSION } from './migrations.ts';
import { Store } from './store.ts';

const notes = { name: 'notes', migrations: [{ sql: 'CREATE TABLE notes (text TEXT)' }] };

function openStore() {
  const file = join(tempFolder(), 'store.sqlite');
  const store = new Store(file, [notes]);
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
  store.db.pragma('max_page_count = 7');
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

const withDates = { name: 'notes', migrations: [...notes.migrations, { sql: 'ALTER TABLE notes ADD at INTEGER' }] };

test("each part's new migrations run once, and the release before then refuses the store", async () => {
  const { file, store, add } = openStore();
  await store.write(() => add('kept'));
  store.close();
  const schemas = [{ name: 'tags', migrations: [{ sql: 'CREATE TABLE tags (name TEXT)' }] }, withDates];
  new Store(file, schemas).close();
  const later = new Store(file, schemas);
  expect(later.db.prepare('SELECT text, at, (SELECT count(*) FROM tags) AS tags FROM notes').all()).toEqual([
    { text: 'kept', at: null, tags: 0 },
  ]);
  later.close();
  expect(() => new Store(file, [notes])).toThrow('newer Sharelet (the tables of notes)');
});

test('if one migration fails, none is kept', () => {
  const { file, store } = openStore();
  store.close();
  expect(() => new Store(file, [withDates, { name: 'broken', migrations: [{ sql: 'nonsense' }] }])).toThrow('nonsense');
  expect(new Store(file, [notes]).db.prepare('SELECT * FROM notes').columns()).toHaveLength(1);
});

test('a store that was made unable to shrink opens whole, and then shrinks', async () => {
  const file = join(tempFolder(), 'store.sqlite');
  const schemas = [{ name: 'notes', migrations: [{ sql: 'CREATE TABLE notes (body BLOB)' }] }];
  const earlier = new Store(file, schemas);
  earlier.db.exec("PRAGMA auto_vacuum = NONE; VACUUM; INSERT INTO notes VALUES ('kept'), (zeroblob(10000000))");
  expect(earlier.db.pragma('auto_vacuum', { simple: true })).toBe(0);
  earlier.close();

  const store = new Store(file, schemas);
  expect(store.db.prepare('SELECT length(body) FROM notes').pluck().all()).toEqual([4, 10_000_000]);
  await store.write(() => store.db.exec("DELETE FROM notes WHERE body <> 'kept'"));
  await store.scrub();
  expect(statSync(file).size).toBeLessThan(100_000);
  store.close();
});
