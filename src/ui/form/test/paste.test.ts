import fc from 'fast-check';
import { expect, test } from 'vitest';
import { spread } from '../model/paste.ts';
import { formModel, readModel } from './model.ts';

const text = { type: 'string' };
const number = { type: 'number' };
const decimal = { anyOf: [number, text] };
const listOf = (items) => ({ type: 'array', items });
const recordsOf = (properties, ...required) => listOf({ type: 'object', properties, required });
const cities = recordsOf({ city: text, price: number });

/** The first box within a field. */
function boxOf(field) {
  const { members, places, rows } = field.control;
  const inner = members?.value[0] ?? places?.[0] ?? rows?.value[0];
  return inner ? boxOf(inner) : field;
}

/** What the list then reads as, or its faults, or why the text did not become rows. */
function pasted(copied, schema = cities, locale = 'en') {
  const { root } = formModel(schema, {}, locale);
  const outcome = spread(copied, boxOf(root));
  if (outcome !== 'spread') return outcome?.keyword;
  const { value, faults } = readModel(root);
  return faults.length > 0 ? faults : value;
}

test.each([
  ['cells', 'Köln\t3,5\r\n'],
  ['a trailing separator', 'city\tprice\t\nKöln\t3.5\t\n'],
  ['an empty column', '\tcity\tprice\n\tKöln\t3.5\n'],
  ['a column that the form lacks', 'id\tcity\tprice\n7\tKöln\t3.5\n'],
  ['every cell quoted', '"city"\t"price"\n"Köln"\t"3.5"\n'],
  ['semicolons', '\ufeffCity;Price\nKöln;3,5\n'],
  ['commas', 'price,city\n"3,5",Köln\n'],
  ['a space after each comma', 'price, city\n3.5, "Köln"\n'],
  ['a title above the heading', 'Prices\t\n\t\nPrice\tCity\n3.5\tKöln\n'],
  ['its heading repeated', 'price\tcity\nprice\tcity\n3.5\tKöln\n'],
  ['empty cells past the last field', 'Köln\t3.5\t\t\n'],
])('a table with %s becomes records', (_, text) => {
  expect(pasted(text)).toEqual([{ city: 'Köln', price: 3.5 }]);
});

test.each([
  ['indented text', 'if (a) {\n\tb();\n}\n'],
  ['text with commas', 'Paris, France\nOslo, Norway'],
])('%s stays one value', (_, text) => {
  expect(pasted(text)).toBeUndefined();
});

test.each([
  ['more cells than columns', 'city,price\nKöln,3,5\n'],
  ['more cells than fields', 'Köln\t3.5\tsold'],
  ['rows of different lengths', 'Köln\t3.5\nOslo\n'],
  ['a heading that names only some fields', 'cost\tcity\n3.5\t7\n'],
  ['a field named twice', 'city\tprice\tprice\nKöln\t3\t4\n'],
  ['cells above the heading', 'Year\t2027\nprice\tcity\n3\t4\n'],
  ['nothing but a heading', 'city\tprice\n'],
])('a table with %s is refused', (_, copied) => {
  expect(pasted(copied)).toBe('columns');
});

test('a cell reads as it does when typed, in every shape and locale', () => {
  const shapes = fc.constantFrom(
    ...[text, number, decimal, { type: 'integer' }, { type: ['number', 'string', 'null'] }, {}],
    ...[{ anyOf: [text, number] }, { anyOf: [{ type: 'integer' }, number] }, { ...number, multipleOf: 0.01 }],
  );
  const cells = fc.oneof(
    fc.constantFrom('1.500', '1,500', '1,5', '1.234,50', '101 102 103', '007', '5 €', '１２', 'n/a'),
    fc.string({ unit: fc.constantFrom(...'015., -'), minLength: 1 }).filter((cell) => cell.trim()),
  );
  const property = fc.property(shapes, cells, fc.constantFrom('en', 'de', 'fr', 'ar'), (price, cell, locale) => {
    const schema = recordsOf({ sku: text, price });
    const { root } = formModel(schema, {}, locale);
    const [sku, box] = root.control.rows.value[0].control.members.value;
    sku.control.text.value = 'A-1';
    box.control.text.value = cell;
    const { value, faults } = readModel(root);
    expect(pasted(`A-1\t${cell}`, schema, locale)).toEqual(faults.length > 0 ? faults : value);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

const date = { type: 'string', format: 'date' };

test.each([
  [listOf(decimal), '1,5\n2\n', [1.5, 2]],
  [listOf(decimal), '1.500\n2\n', ['/0 ambiguous']],
  [listOf(number), '1.234,5 €\n2\n', ['/0 number']],
  [
    listOf(listOf(decimal)),
    '1\t2,5\n3\t4\n',
    [
      [1, 2.5],
      [3, 4],
    ],
  ],
  [listOf(listOf(number)), '1\t\t3\n4\t5\t6\n', ['/0/1 number']],
  [listOf(listOf(text)), 'a\t\tc\n', [['a', '', 'c']]],
  [listOf({ type: 'array', prefixItems: [text, decimal], items: false }), 'a\t1.500', ['/0/1 ambiguous']],
  [listOf({ type: 'array', prefixItems: [text, number], items: false }), 'a\t1\t2', 'several'],
  [listOf(text), 'a\t\nb\t\n', ['a', 'b']],
  [recordsOf({ a: text, b: listOf(decimal) }), 'x\t"1.500\n2"', ['/0/b/0 ambiguous']],
  [recordsOf({ a: text, b: number }), 'x\t"101\n102"', ['/0/b several']],
  [recordsOf({ a: text, b: { anyOf: [number, { const: 'auto' }] } }), 'x\tAuto', [{ a: 'x', b: 'auto' }]],
  [recordsOf({ a: text, b: { anyOf: [{ const: 'auto' }, number] } }), 'x\t1,5', [{ a: 'x', b: 1.5 }]],
  [recordsOf({ a: text, b: { type: 'boolean' } }), 'x\tWAHR', [{ a: 'x', b: true }]],
  [recordsOf({ a: text, b: { enum: ['mb', 'MB'] } }), 'x\tMB \ny\tMb', ['/1/b enum']],
  [recordsOf({ a: text, b: listOf({ enum: ['S', 'M'] }) }), 'x\tM, S', [{ a: 'x', b: ['M', 'S'] }]],
  [recordsOf({ a: text, b: listOf({ enum: ['S', 'M'] }) }), 'x\tM, XL', 'columns'],
  [recordsOf({ a: text, b: { const: 'add' } }, 'b'), 'a\tb\nx\tdelete', ['/0/b enum']],
  [listOf(date), '4.3.2027\n2027/3/4\n', ['2027-03-04', '2027-03-04']],
  [listOf(date), '03/04/2027\n04.03.27\n0027-03-04\n', ['/0 dateOrder', '/1 dateOrder', '/2 year']],
])('in German, %j takes %j as %j', (schema, copied, expected) => {
  expect(pasted(copied, schema, 'de')).toEqual(expected);
});

test('cells without a heading go to the fields in the order on show, past those that are folded away', () => {
  const schema = recordsOf({ sku: text, qty: number, tax: number, fee: number, price: number }, 'sku', 'price');
  expect(pasted('A-1\t2\t30', schema)).toEqual([{ sku: 'A-1', qty: 2, price: 30 }]);
});

const awkward = fc.string({ unit: fc.constantFrom(...'aé1 ,;"\t\n'), minLength: 1, maxLength: 8 });

test('any table that a spreadsheet copies or saves comes back cell for cell', () => {
  const records = fc.array(fc.record({ city: awkward.filter((city) => city.trim()), price: fc.integer() }), {
    minLength: 1,
  });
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
  const letters = (text) => text.replace(/[\s"]/g, '');
  const property = fc.property(fc.array(awkward), (parts) => {
    const copied = parts.join('');
    expect(letters((pasted(copied, listOf(text)) ?? [copied]).join(''))).toBe(letters(copied));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
