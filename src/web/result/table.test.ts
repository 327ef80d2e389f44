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
