import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Turns } from './turns.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('calls share a process, one that must be alone waits for them, and later ones wait for it', async () => {
  const turns = new Turns();
  const started = [];
  for (const holder of ['a', 'b', 'ALONE', 'c', 'd']) {
    turns.enter({ holder, isAlone: holder === 'ALONE' }).then(() => started.push(holder));
  }
  const after = async (...leaving) => {
    for (const holder of leaving) turns.leave(holder);
    await vi.advanceTimersByTimeAsync(0);
    return started.splice(0).join();
  };
  expect([await after(), await after('a'), await after('b'), await after('ALONE')]).toEqual([
    'a,b',
    '',
    'ALONE',
    'c,d',
  ]);
});

test("patience runs out behind another link's run, but never behind the link's own", async () => {
  const turns = new Turns();
  await turns.enter({ holder: 'a', isAlone: true });
  const [own, other] = ['a', 'b'].map((holder) => turns.enter({ holder, isAlone: true, patience: 100 }));
  await vi.advanceTimersByTimeAsync(1000);
  turns.leave('a');
  expect([await own, await other]).toEqual([true, false]);
});

test('a call that is cancelled while it waits lets those behind it go', async () => {
  const turns = new Turns();
  const cancel = new AbortController();
  await turns.enter({ holder: 'a', isAlone: false });
  const alone = turns.enter({ holder: 'b', isAlone: true, signal: cancel.signal });
  const behind = turns.enter({ holder: 'c', isAlone: false });
  cancel.abort(new Error('cancelled'));
  await expect(alone).rejects.toThrow('cancelled');
  expect(await behind).toBe(true);
});
