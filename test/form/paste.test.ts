import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pastedItems } from '../../src/web/form/model/paste.ts';
import { formModel } from './model.ts';

const items = { type: 'object', properties: { city: { type: 'string' }, price: { type: 'number' } } };
const schema = { type: 'array', items };

function pasted(text) {
  const [row] = formModel(schema).root.control.rows.value;
  const json = pastedItems(text, row, 'city');
  return json && formModel(schema, { json }).value;
}

test.each([
  ['cells', 'Köln\t3,5\r\n'],
  ['a trailing separator', 'city\tprice\t\nKöln\t3.5\t\n'],
  ['an empty column', '\tcity\tprice\n\tKöln\t3.5\n'],
  ['a column that the form lacks', 'id\tcity\tprice\n7\tKöln\t3.5\n'],
  ['every cell quoted', '"city"\t"price"\n"Köln"\t"3.5"\n'],
  ['semicolons', '\ufeffCity;Price\nKöln;3,5\n'],
  ['commas', 'price,city\n"3,5",Köln\n'],
])('a table with %s becomes records', (_, text) => {
  expect(pasted(text)).toEqual([{ city: 'Köln', price: 3.5 }]);
});

test.each([
  ['indented text', 'if (a) {\n\tb();\n}\n'],
  ['text with commas', 'Paris, France\nOslo, Norway'],
  ['a table with more cells than columns', 'city,price\nKöln,3,5\n'],
  ['a table wider than the form', 'Köln\t3.5\tsold'],
])('%s stays one value', (_, text) => {
  expect(pasted(text)).toBeUndefined();
});

const awkward = fc.string({ unit: fc.constantFrom(...'aé1 ,;"\t\n'), minLength: 1, maxLength: 8 });

test('any table that a spreadsheet copies or saves comes back cell for cell', () => {
  const records = fc.array(fc.record({ city: awkward, price: fc.integer() }), { minLength: 1 });
  const property = fc.property(
    records,
    fc.constantFrom(...'\t;,'),
    fc.constantFrom('\n', '\r\n'),
    (rows, mark, end) => {
      const cell = (text) => (/["\n]/.test(text) || text.includes(mark) ? `"${text.replaceAll('"', '""')}"` : text);
      const lines = [`city${mark}price`, ...rows.map(({ city, price }) => cell(city) + mark + price)];
      expect(pasted(lines.join(end) + end)).toEqual(rows);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('no text that is pasted into a list of texts loses a letter', () => {
  const [row] = formModel({ type: 'array', items: { type: 'string' } }).root.control.rows.value;
  const letters = (text) => text.replace(/[\s"]/g, '');
  const property = fc.property(fc.array(awkward), (parts) => {
    const text = parts.join('');
    expect(letters((pastedItems(text, row, '') ?? [text]).join(''))).toBe(letters(text));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
