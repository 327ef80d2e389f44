import { expect, test } from 'vitest';
import { checkAnswer, compileInputs } from './index.ts';

function inputsFor(value, more = {}) {
  const inputSchema = { type: 'object', properties: { value }, required: ['value'], ...more };
  return compileInputs({ name: 'tool', description: '', inputSchema }, {});
}

function fieldsOf(inputs, value) {
  expect(inputs.problems).toEqual([]);
  try {
    inputs.bind({ value });
    return [];
  } catch (refusal) {
    return refusal.details.fields.map(({ pointer, keyword }) => `${pointer} ${keyword}`);
  }
}

const number = { type: 'number' };

test.each([
  ['a 2020-12 tuple', { type: 'array', prefixItems: [number], items: false }, [1], [1, 2]],
  ['a draft 7 tuple', { type: 'array', items: [number], additionalItems: false }, [1], ['1']],
  ['a draft 4 bound', { ...number, minimum: 0, exclusiveMinimum: true, required: true }, 1, 0],
  ["OpenAPI's nullable", { ...number, nullable: true, description: null }, null, 'a'],
  ['a decimal step', { ...number, multipleOf: 0.01 }, 0.07, 0.075],
  ['cents above a million', { ...number, multipleOf: 0.01 }, 1234567.89, 1234567.891],
  ['a step that a tiny value misses', { ...number, multipleOf: 0.01 }, 0, 1e-12],
  [
    "a step that only the tool's schema shows",
    { ...number, allOf: [{ multipleOf: 0.03 }, { multipleOf: 0.01 }] },
    1234567.89,
    1234567.88,
  ],
  ['a format', { type: 'string', format: 'date' }, '2024-02-29', '2023-02-29'],
  ['an unknown format', { type: 'string', format: 'shoe-size' }, '9', 9],
  ["a pattern in Python's syntax", { type: 'string', pattern: '(?i)^(?P<word>ab)$' }, 'AB', 'abc'],
  ['a pattern with lookahead and a needless escape', { type: 'string', pattern: '^(?!\\-)[a-z\\-]+$' }, 'a-b', '-a'],
  ['a pattern of Unicode letters', { type: 'string', pattern: '^\\p{L}+$' }, 'Żółć', 'a1'],
  ['two patterns', { type: 'string', allOf: [{ pattern: '^a' }, { pattern: 'z$' }] }, 'az', 'z'],
  [
    'oneOf',
    {
      oneOf: [
        { ...number, minimum: 5 },
        { ...number, maximum: 7 },
      ],
    },
    8,
    6,
  ],
  [
    'unique objects',
    { type: 'array', uniqueItems: true },
    [{ a: 1 }, { a: 2 }],
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
  ],
  ['a property named as a built-in', { type: 'object', properties: { constructor: number } }, {}, { constructor: 'a' }],
  ['a number too large for JSON', number, 1e308, JSON.parse('1e999')],
])('checks %s', (_name, schema, good, bad) => {
  const inputs = inputsFor(schema, { $async: true });
  expect(fieldsOf(inputs, good)).toEqual([]);
  expect(fieldsOf(inputs, bad)).not.toEqual([]);
});

test("gives a union's errors for the variant that was meant", () => {
  const shape = (kind, key) => ({
    type: 'object',
    properties: { kind: { const: kind }, [key]: number },
    required: ['kind', key],
  });
  const inputs = inputsFor({
    type: 'array',
    items: { anyOf: [shape('circle', 'radius'), shape('square', 'side'), { type: 'null' }] },
  });
  expect(fieldsOf(inputs, [null, { kind: 'square', side: 'a' }, { kind: 'circle' }])).toEqual([
    '/value/1/side type',
    '/value/2/radius required',
  ]);
});

test.each([[{ $ref: 'https://schemas.example/a.json' }], [{ type: 'string', pattern: '(' }], [{ type: 'text' }]])(
  'does not share a tool that it cannot check: %j',
  (schema) => expect(inputsFor(schema).problems).toMatchObject([{ code: 'unsupported_schema' }]),
);

test('a pattern that would backtrack for ever gets its true answer', () => {
  const inputs = inputsFor({ type: 'string', pattern: '^(a+)+$' });
  expect(fieldsOf(inputs, `${'a'.repeat(500)}!`)).toEqual(['/value pattern']);
});

test('one that RE2 cannot take is stopped, and only its own link then rests', () => {
  const schema = { type: 'string', pattern: '^(?=a)(a+)+$' };
  const inputs = inputsFor(schema);
  expect(() => inputs.bind({ value: `${'a'.repeat(500)}!` })).toThrow('takes too long to check');
  expect(() => inputs.bind({ value: 'a' })).toThrow(expect.objectContaining({ code: 'busy' }));
  expect(fieldsOf(inputsFor(schema), 'a')).toEqual([]);
});

test('a huge wrong input is told its first error alone', () => {
  const inputs = inputsFor({ type: 'array', items: number });
  expect(fieldsOf(inputs, Array(100_000).fill('a'))).toEqual(['/value/0 type']);
});

test("checks an answer to a tool's question", () => {
  const schema = { type: 'object', properties: { age: number }, required: ['age'] };
  checkAnswer(schema, { age: 3 });
  expect(() => checkAnswer(schema, { age: '3' })).toThrow('/age must be number');
  expect(() => checkAnswer(schema, { age: 3, more: 1 })).toThrow('/more is not an input');
});
