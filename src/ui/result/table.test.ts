import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dataIn } from './data.ts';
import { cellText, csvOf, sortRows, tableOf } from './table.ts';

const tableIn = (json) => tableOf(dataIn(json));

test.each(['=1+1', '+1 555', '-2+3', '@SUM(A1)', '  =1', '\t1', '\r=1', '＝1'])(
  '%j cannot act as a formula',
  (text) => {
    expect(csvOf(tableOf([{ [text]: text }]))).toBe(`\uFEFF"'${text}"\r\n"'${text}"\r\n`);
  },
);

test('CSV keeps numbers, quotes, line breaks, gaps and nested values', () => {
  const table = tableIn('[{"a": -1.50, "b": "say \\"x\\",\\ny"}, {"a": 12345678901234567890, "c": [1, null]}]');
  expect(csvOf(table)).toBe('\uFEFF"a","b","c"\r\n-1.50,"say ""x"",\ny",""\r\n12345678901234567890,"","[1,null]"\r\n');
});

test('only records with enough in common make a table', () => {
  expect(tableOf([{ a: 1 }, 2])).toBeUndefined();
  expect(tableOf(Array.from({ length: 20 }, (_, i) => ({ [`key${i}`]: i })))).toBeUndefined();
  expect(tableOf([{ a: 1 }, { b: 2 }]).columns).toEqual(['a', 'b']);
});

test('sorts numbers exactly and before words, with empty cells last either way', () => {
  const { rows } = tableIn('[{"a":"b10"},{},{"a":9007199254740993},{"a":"b9"},{"a":9007199254740992},{"a":-3}]');
  const sorted = (descending) => sortRows(rows, 'a', descending, 'en').map(({ a }) => cellText(a));
  expect(sorted(false)).toEqual(['-3', '9007199254740992', '9007199254740993', 'b9', 'b10', '']);
  expect(sorted(true)).toEqual(['b10', 'b9', '9007199254740993', '9007199254740992', '-3', '']);
});

test.each([
  [['$1.25', '$1.8', '$12']],
  [['-24 %', '-1 %', '0 %', '+0.5 %', '3 %']],
  [['−1.5 °C', '−1.25 °C', '4 °C']],
  [['-$1,200.50', '($300)', '$-20', '$.5', '$999', '$1,000', 'US$ 1,000.25']],
  [['1,25 €', '1,8 €', '999 €', '1.500 €', '1.500,5 €', '12 000 €']],
  [['900 €', '1.500 €']],
  [['1.500', '900']],
  [['900', '1,500', '1,23,456', "1'000'000"]],
  [['EUR 1.25', 'EUR 1.8', '<2', '~2.5', '3 USD']],
  [['$950', '$900K', '$1.2M', '$3B']],
  [['900 B', '12 KB', '1.5 MB', '1 GiB']],
  [['512K', '4.0M', '1.1G']],
  [['0', '500 ms', '2 s', '3 m', '1.5 hours', '2 days']],
  [['0', '90 cm', '5 m', '3 km']],
  [['900 g', '1.25 kg', '1.8 kg']],
  [['9000', '1.5万', '2亿']],
  [['١٫٢٥', '١٫٨', '１２']],
  [['9.5 m²', '9.75 m²', '10 m²']],
  [['-9007199254740993', '-9007199254740992', '$9,007,199,254,740,992', '$9,007,199,254,740,993', '1e400', '2e400']],
  [['1.8', '1.8.2', '1.25', '2.0']],
  [['10.0.0.9', '10.0.0.10', '100.100.100.100', '192.168.1.1']],
  [['ABC 12', 'INV-2', 'INV-10', 'XYZ 3']],
  [['2024-01-31', '2024-02-01', '2025-01-01']],
  [['$5', 'free', 'n/a']],
  [['10 s', '2m30s', '45 min', '1 h 30 min', '2 h']],
  [['5 ft 9 in', '5 ft 11 in', '6 ft']],
  [['1/8 cup', '1/4 cup', '1/2 cup', '3/4 cup', '1 cup', '1 1/2 cups', '2 cups']],
  [['1/2', '1/15', '3/4', '12/25']],
  [['1a9f', '2b1c', '10e1d']],
  [['11/30/2025', '12/01/2026', '1/15/2027', '3/04/2027']],
  [['30/11/2025', '02/01/2026', '01/02/2026']],
  [['5.12.2025', '2.1.2026 9:00', '2.1.2026 10:30', '1.2.2026']],
  [['12:15 AM', '9 am', '11:30 AM', '12:05 PM', '1:00 PM']],
  [['3:07', '59:00', '1:02:03']],
])('%j is in order', (cells) => {
  const sorted = (given, descending) =>
    sortRows(
      given.map((a) => ({ a })),
      'a',
      descending,
      'en',
    ).map(({ a }) => a);
  expect(sorted(cells.toReversed(), false)).toEqual(cells);
  expect(sorted(cells, true)).toEqual(cells.toReversed());
});

test('amounts are sorted by value, however a country writes them', () => {
  const locale = fc.constantFrom(
    'en-US',
    'en-IN',
    'de-DE',
    'de-CH',
    'fr-FR',
    'es-ES',
    'ru-RU',
    'ja-JP',
    'sv-SE',
    'pt-BR',
  );
  const currency = fc.constantFrom('USD', 'EUR', 'GBP');
  const sign = fc.constantFrom('standard', 'accounting');
  fc.assert(
    fc.property(locale, currency, sign, fc.uniqueArray(fc.integer()), (locale, currency, currencySign, cents) => {
      const { format } = new Intl.NumberFormat(locale, { style: 'currency', currency, currencySign });
      const rows = cents.map((amount) => ({ amount, price: format(amount / 100) }));
      expect(sortRows(rows, 'price', false, 'en').map(({ amount }) => amount)).toEqual(cents.toSorted((a, b) => a - b));
    }),
    { seed: 1, numRuns: 300 },
  );
});
