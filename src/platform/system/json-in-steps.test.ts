import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExact, stringifyExact } from '../contract/exact-numbers.ts';
import { canonicalJson } from './keys.ts';
import { parseInSteps } from './parse-in-steps.ts';
import { atOnce } from './slices.ts';
import { stringifyInSteps } from './stringify-in-steps.ts';

const awkward = fc.string({
  unit: fc.constantFrom(...'"\\u0a,:[]{} \n\u0001é😀', '\ud800'),
  maxLength: 120,
  size: 'max',
});
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(awkward, fc.double({ noNaN: true }), fc.boolean(), fc.constant(null)),
    fc.array(tie('value'), { maxLength: 5 }),
    fc
      .array(fc.tuple(fc.oneof(awkward, fc.constantFrom('__proto__', '9', '10')), tie('value')), { maxLength: 5 })
      .map(Object.fromEntries),
  ),
}));

function outcomeOf(parse) {
  try {
    return JSON.stringify(parse());
  } catch (error) {
    return error.name;
  }
}

test('text parsed in steps gives what JSON.parse gives, and is refused where that refuses it', () => {
  const damage = fc.option(fc.tuple(fc.nat(), fc.nat(1), fc.constantFrom('', ...'",:[]{}\\ 1')), { freq: 2 });
  const property = fc.property(
    value,
    fc.nat(2),
    fc.integer({ min: 6, max: 60 }),
    damage,
    (given, indent, step, edit) => {
      let text = JSON.stringify(given, null, indent);
      if (edit) text = [...text].toSpliced(edit[0] % text.length, edit[1], edit[2]).join('');
      expect(outcomeOf(() => atOnce(parseInSteps(text, { step })))).toBe(outcomeOf(() => JSON.parse(text)));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 5000 });
});

test.each([
  '[1111111,]',
  '[,1111111]',
  '[1111111,,1]',
  '{"aaaaaaa":1,}',
  '{"aaaaaaa"}',
  '{"aaaaaaa":}',
  '[1111111}',
  '"aaaaaaaa\\',
  '[          ]',
  '{"aaaaaaa":1,"b":2,"aaaaaaa":3}',
  `${'['.repeat(100)}1,2${']'.repeat(100)}`,
])('%s is read as JSON.parse reads it', (text) => {
  expect(outcomeOf(() => atOnce(parseInSteps(text, { step: 6 })))).toBe(outcomeOf(() => JSON.parse(text)));
});

test('the parts of a value written in steps join to its usual text, and each is whole characters', () => {
  const property = fc.property(value, fc.boolean(), fc.integer({ min: 65, max: 400 }), (given, canonical, step) => {
    const { parts, bytes } = atOnce(stringifyInSteps(given, { canonical, step }));
    const whole = Buffer.from(canonical ? canonicalJson(given) : stringifyExact(given));
    expect(Buffer.concat(parts.map((part) => Buffer.from(part))).toString()).toBe(whole.toString());
    expect(bytes).toBe(whole.length);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a long number keeps its digits through both, and a large text takes many steps', () => {
  const text = `{"rows":[${Array(50_000).fill('{"id":9007199254740993,"name":"a"}')}],"note":"${'n'.repeat(1e6)}"}`;
  const rows = atOnce(parseInSteps(text, { parse: parseExact }));
  expect(atOnce(stringifyInSteps({ ...rows, absent: undefined })).parts.join('') === text).toBe(true);
  expect([...parseInSteps(text)].length).toBeGreaterThan(30);
  expect([...stringifyInSteps(rows)].length).toBeGreaterThan(30);
});
