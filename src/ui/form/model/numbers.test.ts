import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseNumber } from './numbers.ts';

function read(text, locale = 'en', wholeOnly = false) {
  const parsed = parseNumber(text, wholeOnly, [locale]);
  return parsed.value ?? parsed.keyword;
}

test.each([
  ['3,5', 3.5],
  [' \u00a012\t', 12],
  ['－１２．５', -12.5],
  ['١٢٫٥', 12.5],
  ['\u200e−0,125', -0.125],
  ['1 234,5', 1234.5],
  ['1.234,5', 1234.5],
  ['1,234.5', 1234.5],
  ['1’234’567', 1234567],
  ['12,34,567', 1234567],
  ['1.234', 1.234],
  ['.5', 0.5],
  ['+7.', 7],
  ['1,5E+3', 1500],
  ['-0', 0],
  ['1,234', 'ambiguous'],
  ['1 2', 'number'],
  ['1,2,3', 'number'],
  ['101\t102', 'number'],
  ['101\n102', 'number'],
  ['10 20 300', 'number'],
  ['101 102 103', 'severalNumbers'],
  ['99 100 101', 'severalNumbers'],
  ['101\u00a0102', 101102],
  ['100 000', 100000],
  ['101,102,103', 101102103],
  ['99999999999999.99', 'inexact'],
  ['3.14159265358979323846', Math.PI],
  ['10²', 'number'],
  ['0x10', 'number'],
  ['50%', 'number'],
  ['-', 'number'],
  ['9007199254740993', 'inexact'],
  ['1e999', 'inexact'],
  ['1e-999', 'inexact'],
])('%j reads as %j', (text, expected) => {
  expect(read(text)).toBe(expected);
});

test("one mark before three digits depends on the reader's locale, and on whether a fraction is allowed", () => {
  expect(read('1.234', 'de')).toBe('ambiguous');
  expect(read('1.234', 'de', true)).toBe(1234);
  expect(read('1,234', 'en', true)).toBe(1234);
  expect(read('1.000', 'en', true)).toBe('ambiguous');
  expect(read('2,5', 'en', true)).toBe('integer');
});

test('a whole number that a spreadsheet has shortened is refused', () => {
  expect(read('4.00638E+12', 'en', true)).toBe('shortened');
  expect(read('4,00638E+12', 'de', true)).toBe('shortened');
  expect(read('4e12', 'en', true)).toBe(4e12);
});

test('a mark that also parts lists joins digits only where the language groups with it', () => {
  expect(read('101 102 103', 'fr')).toBe(101102103);
  expect(read('101,102,103', 'de')).toBe('severalNumbers');
  expect(read('101、102、103', 'ja')).toBe('severalNumbers');
  expect(parseNumber('101,102,103', false, ['en'], true).keyword).toBe('severalNumbers');
});

test('a number written for any locale is never misread in any other', () => {
  const locales = fc.constantFrom('en', 'de', 'de-CH', 'fr', 'es', 'ru', 'ja', 'sv', 'en-IN', 'ar-EG', 'fa', 'bn');
  const hundredths = fc.integer({ min: -1e9, max: 1e9 }).map((count) => count / 100);
  const property = fc.property(hundredths, locales, (value, locale) => {
    const text = value.toLocaleString(locale, { minimumFractionDigits: 1 });
    expect([read(text, 'en'), read(text, 'de')]).toEqual([value, value]);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('both spellings that the message offers are clear', () => {
  const { whole, decimal } = parseNumber('-1,234', false, ['de']).params;
  expect([read(whole, 'de'), read(decimal, 'de')]).toEqual([-1234, -1.234]);
});

test('any text gives a message, or a number made of the digits that were typed', () => {
  const significant = (text) => text.replace(/\D/g, '').replace(/^0+|0+$/g, '');
  const typed = fc.string({ unit: fc.constantFrom(..."0159.,- '%x"), maxLength: 10 });
  const property = fc.property(typed, fc.boolean(), fc.constantFrom('en', 'de'), (text, wholeOnly, locale) => {
    const { value, keyword } = parseNumber(text, wholeOnly, [locale]);
    if (keyword) return;
    expect(text).not.toMatch(/[%x]/);
    expect(significant(value.toExponential().split('e')[0])).toBe(significant(text));
    expect(value < 0).toBe(value !== 0 && text.includes('-'));
    expect(Number.isInteger(value) || !wholeOnly).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
