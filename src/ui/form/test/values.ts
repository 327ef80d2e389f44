import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import fc from 'fast-check';

const formats = {
  uuid: fc.uuid(),
  uri: fc.constantFrom('https://example.com/a?b=c#d', 'https://example.org/'),
  email: fc.constantFrom('ada@example.com', 'a+b@example.org'),
  date: fc.constantFrom('2024-02-29', '1999-12-31'),
  time: fc.constantFrom('09:30:00Z', '23:59:00Z'),
  'date-time': fc.constantFrom('2024-02-29T09:30:00Z', '1999-12-31T23:59:00Z'),
};

/** Text that a careless form would trim, convert, split or render. */
const texts = fc.constantFrom(
  ...['plain', ' padded ', 'two\nlines', '007', '1,5', 'true', 'null', '１２３', '{"a":1}', '<b>&amp;</b>', 'a, b'],
  ...['مرحبا', '日本語 👩‍👩‍👧', 'tab\tbed', 'é and e\u0301', '"quoted"', 'back\\slash'],
);
const names = fc.constantFrom('alpha', 'beta gamma', 'a/b~c', 'ключ', 'x1');
const scalars = fc.oneof(texts, fc.integer({ min: -99, max: 99 }), fc.boolean());
const freeForm = fc.oneof(scalars, fc.record({ list: fc.array(scalars, { maxLength: 2 }) }, { noNullPrototype: true }));

function text({ format, pattern, minLength = 0, maxLength = Infinity }) {
  if (formats[format]) return formats[format];
  const fitted = (each) => [...each.padEnd(minLength * 2, 'x')].slice(0, maxLength).join('');
  if (!pattern) return fc.oneof({ arbitrary: texts, weight: 9 }, fc.constant('')).map(fitted);
  return fc
    .stringMatching(new RegExp(pattern))
    .filter((each) => each.length >= minLength && each.length <= maxLength && !each.includes('\r'));
}

function number({ type, multipleOf, minimum, maximum, exclusiveMinimum, exclusiveMaximum }) {
  const scale = multipleOf ? 1 / multipleOf : type === 'integer' ? 1 : 1000;
  const least = Math.max((minimum ?? -Infinity) * scale, (exclusiveMinimum ?? -Infinity) * scale + 1, -1e7);
  const most = Math.min((maximum ?? Infinity) * scale, (exclusiveMaximum ?? Infinity) * scale - 1, least + 2e7);
  return fc.integer({ min: Math.ceil(least), max: Math.floor(most) }).map((steps) => steps / scale);
}

/** Leaving an optional input out already says what its empty default says, so a form offers no second way. */
function repeatsEmptyDefault(value, schema) {
  const json = JSON.stringify(value);
  return ['null', '""', '[]'].includes(json) && json === JSON.stringify(schema.default);
}

/** Values for a schema, made without the form's own code. `full` gives every optional input. */
export function valuesFor(root, { full = false } = {}) {
  function followed(schema) {
    const { $ref, allOf = [], ...own } = schema;
    const target = $ref?.split('/').reduce((holder, key) => (key === '#' ? root : holder[key]), root);
    return Object.assign({}, ...[target ?? [], allOf].flat().map(followed), own);
  }

  function object(schema, depth) {
    const { properties = {}, required = [], additionalProperties: others, propertyNames } = schema;
    const keys = [...new Set([...(depth > 8 ? [] : Object.keys(properties)), ...required])];
    const members = keys.map((key) => {
      const own = properties[key] ?? others ?? true;
      const member = of(own, depth + 1).map((value) => [[key, value]]);
      if (required.includes(key)) return member;
      const wanted = member.map((pairs) => pairs.filter(([, value]) => !repeatsEmptyDefault(value, followed(own))));
      return full ? wanted : fc.oneof(fc.constant([]), wanted);
    });
    const isMap = others !== false && keys.length === 0 && depth <= 8 && (depth > 0 || others);
    const name = propertyNames?.pattern || propertyNames?.enum ? of({ type: 'string', ...propertyNames }) : names;
    const size = { minLength: full ? 1 : 0, maxLength: 2, selector: ([key]) => key };
    if (isMap) members.push(fc.uniqueArray(fc.tuple(name, of(others ?? true, depth + 1)), size));
    return fc.tuple(...members).map((pairs) => Object.fromEntries(pairs.flat()));
  }

  function list({ items = true, prefixItems, minItems = 0, maxItems = Infinity, uniqueItems }, depth) {
    if (prefixItems) return fc.tuple(...prefixItems.map((item) => of(item, depth + 1)));
    if (depth > 8 && minItems === 0) return fc.constant([]);
    const minLength = Math.max(minItems, full ? 1 : 0);
    const size = { minLength, maxLength: Math.max(minLength, Math.min(maxItems, depth < 3 ? 2 : 1)) };
    return (uniqueItems ? fc.uniqueArray : fc.array)(of(items, depth + 1), size);
  }

  function of(source, depth = 0) {
    const { anyOf, oneOf, ...schema } = followed(source);
    const branches = anyOf ?? oneOf ?? (Array.isArray(schema.type) && schema.type.map((type) => ({ type })));
    if (schema.const !== undefined) return fc.constant(schema.const);
    if (schema.enum) return fc.constantFrom(...schema.enum);
    if (branches) return fc.oneof(...branches.map((branch) => of({ ...schema, ...followed(branch) }, depth)));
    const make = { object, array: list, string: text, number, integer: number, boolean: () => fc.boolean() };
    if (schema.type === 'null') return fc.constant(null);
    return make[schema.type]?.(schema, depth) ?? freeForm;
  }

  return of(root);
}

/** A seeded value that Ajv finds valid. */
export function sampleValue(schema, { seed, full }) {
  const ajv = new (schema.$schema?.includes('draft-07') ? Ajv : Ajv2020)({ strict: false, logger: false });
  const validate = addFormats(ajv).compile(schema);
  const values = valuesFor(schema, { full });
  for (let attempt = 0; attempt < 50; attempt++) {
    const [value] = fc.sample(values, { seed: seed * 50 + attempt, numRuns: 1, unbiased: true });
    if (validate(value)) return value;
  }
  throw new Error(`No valid value was found: ${ajv.errorsText(validate.errors)}`);
}
