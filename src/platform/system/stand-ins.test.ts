import { expect, test } from 'vitest';
import { parseExact } from '../contract/exact-numbers.ts';
import { StandIns } from './stand-ins.ts';

test('a large object is sent whole in place of its stand-in, with exact numbers in it and beside it', async () => {
  const standIns = new StandIns();
  const [small, large] = [1, 20_000].map((count) => `{"rows":[${Array(count).fill('{"id":9007199254740993}')}]}`);
  const message = { a: await standIns.of(parseExact(small)), b: await standIns.of(parseExact(large)) };
  expect(JSON.stringify(message).length).toBeLessThan(200);
  expect(standIns.partsOf(JSON.stringify(message)).join('') === `{"a":${small},"b":${large}}`).toBe(true);
});
