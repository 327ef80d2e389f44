import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { readCapped } from './capped.ts';

const tooLarge = (): Error => new Error('Too large.');

test('a stream of exactly the limit is read whole', async () => {
  expect(String(await readCapped([Buffer.from('ab'), Buffer.from('é')], 4, tooLarge))).toBe('abé');
});

test('an endless stream is refused and ended', async () => {
  const endless = new Readable({ read: () => endless.push('abc') });
  await expect(readCapped(endless, 4, tooLarge)).rejects.toThrow('Too large.');
  expect(endless.destroyed).toBe(true);
});
