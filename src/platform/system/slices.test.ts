import { expect, test } from 'vitest';
import { inSlices } from './slices.ts';

test('however many long jobs run, each turn of the event loop has one slice of them', async () => {
  const stepsByTurn = [0];
  function* job(name) {
    for (let step = 0; step < 4; step++) {
      yield;
      for (const end = performance.now() + 3; performance.now() < end; );
      stepsByTurn[stepsByTurn.length - 1]++;
    }
    return name;
  }
  let turn = setImmediate(function count() {
    stepsByTurn.push(0);
    turn = setImmediate(count);
  });
  expect(await Promise.all(['a', 'b', 'c'].map((name) => inSlices(job(name))))).toEqual(['a', 'b', 'c']);
  clearImmediate(turn);
  expect(stepsByTurn.filter(Boolean)).toEqual(Array(12).fill(1));
});
