import { once } from 'node:events';
import { Readable } from 'node:stream';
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
