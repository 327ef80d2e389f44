import fc from 'fast-check';

const leaves = fc.constantFrom(
  { type: 'string' },
  { type: 'string', minLength: 2, maxLength: 12 },
  { type: 'string', default: 'preset' },
  { type: 'string', pattern: '^[a-f]{2}-\\d{3}$' },
  ...['date', 'time', 'date-time', 'email', 'uuid'].map((format) => ({ type: 'string', format })),
  { type: 'number' },
  { type: 'number', exclusiveMinimum: 0, maximum: 1 },
  { type: 'integer', minimum: 1, maximum: 50, default: 10 },
  { type: 'boolean' },
  { type: 'boolean', default: true },
  { enum: ['S', 'M', 'L'] },
  { enum: [0, 'zero', false, null] },
  { const: 'only' },
  { type: ['string', 'integer'] },
  { type: ['boolean', 'null'] },
  { oneOf: [1, 2].map((level) => ({ const: level, title: `Level ${level}` })) },
  { type: 'array', items: { enum: ['red', 'green', 'blue'] }, uniqueItems: true },
  { type: 'object' },
  {},
  { $ref: '#/$defs/size' },
  { allOf: [{ $ref: '#/$defs/size' }], description: 'A size.' },
  { $ref: '#/$defs/tree' },
  { $ref: '#/$defs/chain' },
);

const $defs = {
  size: { enum: ['S', 'M', 'L'] },
  tree: {
    type: 'object',
    properties: { name: { type: 'string' }, children: { type: 'array', items: { $ref: '#/$defs/tree' } } },
    required: ['name'],
  },
  chain: { type: 'object', properties: { count: { type: 'integer' }, next: { $ref: '#/$defs/chain' } } },
};

const keys = fc.constantFrom('title', 'maxCount', 'note_text', 'a/b', 'x~y', '名前', 'with space', 'length', '0');

function objectOf(member) {
  const members = fc.uniqueArray(fc.tuple(keys, member, fc.boolean()), {
    minLength: 1,
    maxLength: 5,
    selector: ([key]) => key,
  });
  return members.map((all) => ({
    type: 'object',
    properties: Object.fromEntries(all),
    required: all.filter(([, , required]) => required).map(([key]) => key),
  }));
}

function tagged(variant, index) {
  const properties = { kind: { const: `kind${index}` }, ...variant.properties };
  return { ...variant, properties, required: ['kind', ...variant.required] };
}

function schemasOf(depth) {
  if (depth === 0) return leaves;
  const inner = schemasOf(depth - 1);
  return fc.oneof(
    { arbitrary: leaves, weight: 5 },
    objectOf(inner),
    inner.map((items) => ({ type: 'array', items })),
    inner.map((additionalProperties) => ({ type: 'object', additionalProperties })),
    inner.map((schema) => ({ anyOf: [schema, { type: 'null' }] })),
    fc.tuple(inner, inner).map((anyOf) => ({ anyOf })),
    fc.tuple(inner, inner).map((prefixItems) => ({ type: 'array', prefixItems, minItems: 2, items: false })),
    fc.tuple(objectOf(inner), objectOf(inner)).map((variants) => ({ oneOf: variants.map(tagged) })),
  );
}

/** Input schemas that mix every construct, four levels deep. */
export const inputSchemas = objectOf(schemasOf(3)).map((schema) => ({ ...schema, $defs }));
