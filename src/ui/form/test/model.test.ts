import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formModel } from './model.ts';
import { inputSchemas } from './schemas.ts';
import { valuesFor } from './values.ts';

const seeded = { seed: 1, numRuns: 400 };
const filled = inputSchemas.chain((schema) => fc.tuple(fc.constant(schema), valuesFor(schema)));

test('a form that starts from a value gives it back, and so does its stored draft', () => {
  const property = fc.property(filled, ([schema, json]) => {
    const form = formModel(schema, { json });
    expect([form.faults, form.value]).toEqual([[], json]);
    const draft = JSON.parse(JSON.stringify(form.root.draft.value));
    expect(formModel(schema, { json: draft, isDraft: true }).value).toEqual(json);
  });
  fc.assert(property, seeded);
});

test('an untouched form sends no optional input', () => {
  const property = fc.property(inputSchemas, (schema) => {
    expect(formModel({ ...schema, required: [] }).value).toEqual({});
  });
  fc.assert(property, seeded);
});

test('a damaged draft, or one from another form, still gives a form', () => {
  const foreign = filled.map(([schema, json]) => formModel(schema, { json }).root.draft.value);
  const property = fc.property(inputSchemas, fc.oneof(fc.jsonValue(), foreign), (schema, json) => {
    expect(formModel(schema, { json, isDraft: true }).value).toBeTypeOf('object');
  });
  fc.assert(property, seeded);
});

test('keywords with senseless values still give a form', () => {
  const keywords = `type properties items prefixItems required enum const default anyOf oneOf allOf not if then $ref
    additionalProperties propertyNames dependencies minItems maxItems format`.split(/\s+/);
  const odd = fc.constantFrom(null, true, false, 0, -1, '', '#', '#/%', 'object', 'array', 'string', ['a'], ['null']);
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(fc.constantFrom(...keywords), tie('any'), { maxKeys: 4, noNullPrototype: true }),
    any: fc.oneof({ maxDepth: 3 }, odd, tie('schema'), fc.array(tie('schema'), { maxLength: 2 })),
  }));
  const property = fc.property(schema, (a) => {
    expect(formModel({ type: 'object', properties: { a }, required: ['a'] }).value).toBeTypeOf('object');
  });
  fc.assert(property, { ...seeded, numRuns: 2000 });
});

test('an object that requires itself waits to be asked for', () => {
  const { faults } = formModel({ type: 'object', properties: { next: { $ref: '#' } }, required: ['next'] });
  expect(faults).toEqual(['/next/next required']);
});

test('a condition brings in the inputs that it requires', () => {
  const schema = JSON.parse(`{
    "type": "object", "properties": { "by": { "enum": ["post", "hand"] } },
    "if": { "properties": { "by": { "const": "post" } }, "required": ["by"] },
    "then": { "properties": { "street": { "type": "string" } }, "required": ["street"] }
  }`);
  expect(formModel(schema, { json: { by: 'post' } }).faults).toEqual(['/street required']);
  expect(formModel(schema, { json: { by: 'hand' } }).faults).toEqual([]);
});

test('a starting text is not taken for a formatted one, which would trim it', () => {
  const schema = { anyOf: [{ type: 'string', format: 'uri' }, { type: 'string' }] };
  expect(formModel(schema, { json: ' a ' }).value).toBe(' a ');
});

test('a password is sent but never kept in a draft', () => {
  const properties = {
    a: { anyOf: [{ format: 'password' }, { type: 'null' }] },
    b: { type: 'string', writeOnly: true },
  };
  const json = { a: 'hunter2', b: 'hunter3' };
  const { root, value } = formModel({ type: 'object', properties }, { json });
  expect(value).toEqual(json);
  expect(JSON.stringify(root.draft.value)).not.toContain('hunter');
});

test('a name that objects inherit is a name like any other', () => {
  const json = JSON.parse('{"__proto__":1,"constructor":2}');
  const { value } = formModel({ type: 'object', additionalProperties: { type: 'number' } }, { json });
  expect(JSON.stringify(value)).toBe('{"__proto__":1,"constructor":2}');
});
