import { expect, test } from 'vitest';
import { Backlog, inSlices } from './slices.ts';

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

test('a backlog does each step once whoever finishes it, and never passes for finished after a failure', async () => {
  const [backlog, done] = [new Backlog(), []];
  function* job(...steps) {
    for (const step of steps) yield done.push(step.toUpperCase());
  }
  backlog.add(job('a', 'b'));
  backlog.add(job('c'));
  const ahead = backlog.finish();
  backlog.finishNow();
  await ahead;
  expect(done).toEqual(['A', 'B', 'C']);
  backlog.add(job(undefined));
  await expect(backlog.finish()).rejects.toThrow(TypeError);
  expect(() => backlog.finishNow()).toThrow(TypeError);
});
