import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileInputs, prepareInputs } from './index.ts';
import { compileValidator } from './validator.ts';

const name = fc.constantFrom('a', 'b', 'c', 'constructor');
const { schema, value } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom({ type: 'number' }, { pattern: '^a' }, { items: { $ref: '#/$defs/x' } }, true, false),
    fc.record(
      {
        properties: fc.dictionary(name, tie('schema'), { noNullPrototype: true }),
        required: fc.uniqueArray(name, { maxLength: 1 }),
        additionalProperties: tie('schema'),
        unevaluatedProperties: fc.constant(false),
        allOf: fc.array(tie('schema'), { minLength: 1, maxLength: 2 }),
        oneOf: fc.array(tie('schema'), { minLength: 1, maxLength: 2 }),
      },
      { requiredKeys: ['properties'], noNullPrototype: true },
    ),
  ),
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(1, 'a', 'b', [1]),
    fc.dictionary(name, tie('value'), { noNullPrototype: true }),
  ),
}));

test('a schema in parts accepts just what it accepts whole', () => {
  const verdicts = new Set();
  const property = fc.property(schema, schema, fc.array(value, { minLength: 20 }), (top, x, values) => {
    const source = { schema: { allOf: [top], $defs: { x } }, dialect: '2020-12' };
    const [whole, split] = [Infinity, 0].map((most) => compileValidator(source, { whole: most, part: 2 }));
    for (const each of values) {
      verdicts.add(whole.accepts(each));
      expect(split.accepts(each)).toBe(whole.accepts(each));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
  expect(verdicts.size).toBe(2);
});

function wideTool(last = {}) {
  const fields = Array.from({ length: 2000 }, (_, n) => [`field_${n}`, { type: 'string', pattern: `^${n}-[a-z]+$` }]);
  const properties = { ...Object.fromEntries(fields), last };
  return { name: 'wide', description: '', inputSchema: { type: 'object', properties, required: ['field_7'] } };
}

test('a tool with 2,000 patterned inputs checks each of them, and names the wrong ones', async () => {
  const inputs = compileInputs(wideTool({ type: 'number' }), { '/last': { access: { kind: 'fixed', value: 1 } } });
  await inputs.prepare();
  const all = Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`field_${n}`, `${n}-ok`]));
  expect(inputs.bind(all).args).toEqual({ ...all, last: 1 });
  const refusal = await (async () => inputs.bind({ field_1999: '7-no', last: 2 }))().catch((error) => error);
  expect(refusal.details.fields.map(({ pointer, keyword }) => `${pointer} ${keyword}`).sort()).toEqual([
    '/field_1999 pattern',
    '/field_7 required',
    '/last additionalProperties',
  ]);
});

test('a wide schema that is malformed cannot be shared', async () => {
  const tool = wideTool({ type: 'number', minimum: 'low' });
  await prepareInputs(tool);
  expect(compileInputs(tool, {}).problems).toMatchObject([{ code: 'unsupported_schema' }]);
});
