import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { WriteQueue } from './queue.ts';

function heldQueue() {
  const commits = [];
  const queue = new WriteQueue(
    ({ steps }) => new Promise((resolve, reject) => commits.push({ values: steps.map(([, n]) => n), resolve, reject })),
  );
  let count = 0;
  async function add(length) {
    const saved = Promise.all(Array.from({ length }, () => queue.add('INSERT', count++)));
    const outcome = saved.then(
      () => 'saved',
      () => 'lost',
    );
    await nextTurn();
    await nextTurn();
    return { outcome };
  }
  return { queue, commits, add, sizes: () => commits.map(({ values }) => values.length) };
}

test('few statements wait for the commit before them, and many for no more than two', async () => {
  const { commits, add, sizes } = heldQueue();
  await add(1);
  await add(5);
  expect(sizes()).toEqual([1]);
  await add(10);
  await add(20);
  expect(sizes()).toEqual([1, 15]);
  commits[0].resolve();
  await add(0);
  await add(3);
  expect(sizes()).toEqual([1, 15, 20]);
  for (const commit of commits) commit.resolve();
  await add(0);
  expect(commits.flatMap(({ values }) => values)).toEqual([...Array(39).keys()]);
});

test('a failed commit loses only its own statements, and the queue is settled only after the last', async () => {
  const { queue, commits, add } = heldQueue();
  const [first, second] = [await add(1), await add(20)];
  const events = [];
  const settled = queue.settled().then(() => events.push('settled'));
  commits[0].reject(new Error('full'));
  await add(0);
  events.push('second');
  commits[1].resolve();
  await settled;
  expect([await first.outcome, await second.outcome, events]).toEqual(['lost', 'saved', ['second', 'settled']]);
});
