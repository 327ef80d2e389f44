import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test, vi } from 'vitest';
import { atFileEnd, tempFolder } from '../../../../test/support/service.ts';
import { Store } from '../store.ts';

const sql =
  "CREATE TABLE notes (text TEXT NOT NULL); CREATE TABLE sums (a, b, last); INSERT INTO sums VALUES (0, 0, '')";
const ADD = 'INSERT INTO notes VALUES (?)';
const SUM = 'UPDATE sums SET a = a + ?, b = b + ?, last = ?';

describe.each(['its own connection', "the writer's thread"])('a store that commits its queue on %s', (where) => {
  async function openStore() {
    const file = join(tempFolder(), 'store.sqlite');
    const store = new Store(file, [{ name: 'notes', migrations: [{ sql }] }]);
    atFileEnd(() => store.drain());
    const write = vi.spyOn(store, 'write');
    async function commitsHere() {
      write.mockClear();
      await store.queue.add('DELETE FROM notes');
      return write.mock.calls.length > 0;
    }
    await expect.poll(commitsHere).toBe(where === 'its own connection');
    const onDisk = (query = 'SELECT text FROM notes') => new Database(file).prepare(query).raw().all().flat();
    return { store, queue: store.queue, onDisk };
  }

  test('saves statements in order, with their sums, before it says so', async () => {
    const { queue, onDisk } = await openStore();
    queue.add(ADD, 'first');
    queue.addSum(SUM, 'key', [1, 10], 'early');
    queue.add('UPDATE notes SET text = upper(text) || ?', '!');
    queue.addSum(SUM, 'key', [2, 20], 'late');
    const saved = queue.add(ADD, 'last');
    expect(onDisk()).toEqual([]);
    await saved;
    expect([onDisk(), onDisk('SELECT * FROM sums')]).toEqual([
      ['FIRST!', 'last'],
      [3, 30, 'late'],
    ]);
  });

  test('keeps nothing of a commit that fails, names the cause, and goes on', async () => {
    const { queue, onDisk } = await openStore();
    queue.addSum(SUM, 'key', [1, 1], 'lost');
    const outcomes = await Promise.allSettled([queue.add(ADD, 'lost'), queue.add(ADD, null)]);
    expect(outcomes.map(({ reason }) => reason.message)).toEqual(Array(2).fill(expect.stringContaining('NOT NULL')));
    await queue.add(ADD, 'later');
    expect([onDisk(), onDisk('SELECT a FROM sums')]).toEqual([['later'], [0]]);
  });

  test('loses nothing while direct writes compete, or when it is closed', async () => {
    const { store, queue, onDisk } = await openStore();
    for (let round = 0; round < 200; round++) {
      queue.add(ADD, `queued ${round}`);
      await store.write(() => store.db.prepare(ADD).run('direct'));
    }
    queue.add(ADD, 'queued 200');
    await store.drain();
    store.close();
    expect(onDisk().filter((text) => text !== 'direct')).toEqual(Array.from({ length: 201 }, (_, n) => `queued ${n}`));
    expect(onDisk()).toHaveLength(401);
  });
});
