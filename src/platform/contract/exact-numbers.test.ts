import fc from 'fast-check';
import { compareNumber } from 'lossless-json';
import { expect, test } from 'vitest';
import { markNumbers, parseExact, stringifyExact } from './exact-numbers.ts';

const number = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,24})?([eE][+-]?\d{1,3})?$/, { size: 'medium' });
const words = fc.array(fc.oneof(fc.constantFrom('"', '\\', ':', ',', '['), number)).map((parts) => parts.join(''));

test('no number changes its value or its type, and no text changes at all', () => {
  fc.assert(
    fc.property(words, number, (text, spelling) => {
      const head = `[${JSON.stringify(text)},`;
      const written = stringifyExact(parseExact(`${head} ${spelling}]`));
      expect(written.slice(0, head.length)).toBe(head);
      expect(compareNumber(written.slice(head.length, -1), spelling)).toBe(0);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('what JavaScript wrote is never marked', () => {
  fc.assert(
    fc.property(fc.json(), (json) => markNumbers(json) === json),
    { seed: 1, numRuns: 500 },
  );
});

test('a text with millions of escapes is passed over', () => {
  const json = `["${'\\"'.repeat(4_000_000)}",1234567890123456789]`;
  expect(stringifyExact(parseExact(json)) === json).toBe(true);
});

test.each(['[01234567890123456789]', '[1234567890123456789.]', '["1,1234567890123456789]'])(
  '%s stays invalid',
  (json) => {
    expect(() => parseExact(json)).toThrow(SyntaxError);
  },
);

test('a number is restored in JSON that was put into a text, as the SDK does with a list', () => {
  expect(stringifyExact(JSON.stringify(parseExact('[1234567890123456789]')))).toBe('"[1234567890123456789]"');
});
