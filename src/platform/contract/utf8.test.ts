import { expect, test } from 'vitest';
import { decodeUtf8 } from './utf8.ts';

test('a byte order mark is dropped, unless it is wanted', () => {
  expect(decodeUtf8(Buffer.from('\ufeffé\ufffd'))).toBe('é\ufffd');
  expect(decodeUtf8(Buffer.from('\ufeffé'), { keepsMark: true })).toBe('\ufeffé');
});

test.each(['latin1', 'utf16le'] as const)('%s is not read as text', (encoding) => {
  expect(decodeUtf8(Buffer.from('café!', encoding))).toBeUndefined();
});
