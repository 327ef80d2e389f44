import { once } from 'node:events';
import { PassThrough, Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLines } from './lines.ts';

const maxBytes = 12;

test('however a stream is cut, each line arrives whole, or as overlong', async () => {
  const line = fc.string({ unit: fc.constantFrom(...'a{\ré語👩'), maxLength: 8 });
  const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });
  const property = fc.asyncProperty(fc.array(line), sizes, async (lines, cuts) => {
    const bytes = Buffer.from([...lines, 'unended'].join('\n'));
    const chunks = [];
    for (let at = 0; at < bytes.length; at += chunks.at(-1).length) {
      chunks.push(bytes.subarray(at, at + cuts[chunks.length % cuts.length]));
    }
    const stream = Readable.from(chunks);
    const heard = [];
    readLines(stream, {
      maxBytes,
      onLine: (text) => heard.push(text) * 0,
      onOverlong: (head) => heard.push({ startsWith: [...head][0] }),
    });
    await once(stream, 'end');
    const expected = lines.map((text) => (Buffer.byteLength(text) > maxBytes ? { startsWith: [...text][0] } : text));
    expect(heard).toEqual([...expected, 'unended']);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('lines wait, in their order, while an earlier one is handled in steps', async () => {
  const stream = new PassThrough();
  const seen = [];
  const later = (line) => new Promise((resolve) => setTimeout(() => resolve(seen.push(line) && 0), 5));
  const onLine = (line) => (line.startsWith('slow') ? later(line) : seen.push(line) && 0);
  const handled = readLines(stream, { maxBytes: 100, onLine, onOverlong() {} });
  for (const byte of Buffer.from('slow é')) stream.write(Buffer.of(byte));
  stream.end('\nquick\nslow again\nquick too\nslow and last');
  await once(stream, 'end');
  await handled();
  expect(seen).toEqual(['slow é', 'quick', 'slow again', 'quick too', 'slow and last']);
});
