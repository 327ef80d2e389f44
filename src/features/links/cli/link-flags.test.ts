import { homedir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seconds } from '../../../platform/cli/values.ts';
import { termsOf } from './link-flags.ts';

const accessOf = (flag, text) => termsOf({ [flag]: [`/a=${text}`] }).inputs['/a'].access;

test.each([
  ['folder', '', /path is empty/],
  ['fix', '{"id":1234567890123456789}', /exactly/],
  ['fix', '3,5', /3\.5/],
  ['choices', '"S"', /list/],
  ['range', '1,5..3', /not a range/],
])('--%s /a=%s is refused with the cause', (flag, text, cause) => {
  expect(() => accessOf(flag, text)).toThrow(cause);
});

test('a folder may start with a tilde, which the shell leaves there', () => {
  expect(accessOf('folder', '~/menus').path).toBe(join(homedir(), 'menus'));
});

test.each(['1M', '1d 5hurs', '1h30', '1,5h', '7'])('the time %s is refused, not guessed', (text) => {
  expect(() => seconds(text)).toThrow(/unit|months/);
});

test('a time is the sum of its parts', () => {
  const units = { s: 1, m: 60, ' min': 60, H: 3600, ' hours': 3600, d: 86_400, w: 604_800 };
  const part = fc.tuple(fc.integer({ min: 1, max: 999 }), fc.constantFrom(...Object.keys(units)));
  const property = fc.property(fc.array(part, { minLength: 1 }), fc.constantFrom('', ' '), (parts, gap) => {
    const sum = parts.reduce((total, [count, unit]) => total + count * units[unit], 0);
    expect(seconds(parts.map((each) => each.join('')).join(gap))).toBe(sum);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('any JSON value is fixed as it is, and any range keeps its ends', () => {
  const leaf = fc.oneof(fc.string(), fc.maxSafeInteger(), fc.constantFrom(null, true, 0.1, 1e18, 6.02214076e23));
  const value = fc.oneof(leaf, fc.array(leaf), fc.dictionary(fc.string(), leaf));
  const end = fc.integer().map((hundredths) => hundredths / 100);
  const property = fc.property(value, end, end, (fixed, min, max) => {
    const json = JSON.stringify(fixed);
    expect(JSON.stringify(accessOf('fix', json).value)).toBe(json);
    expect(accessOf('range', `${min}..${max}`)).toEqual({ kind: 'range', min, max });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('any text gives one rule, or a message of ours', () => {
  const flag = fc.constantFrom('fix', 'choices', 'range', 'folder', 'hosts', 'download', 'label', 'open');
  const text = fc.string({ unit: fc.constantFrom(...'/a=1.,-"[] ~', '__proto__'), maxLength: 8 });
  const property = fc.property(flag, text, (name, given) => {
    let inputs: object;
    try {
      ({ inputs } = termsOf({ [name]: [given] }));
    } catch (error) {
      return void expect(error.message).toMatch(/Write|slash|JSON list/);
    }
    expect(Object.keys(inputs)).toEqual([name === 'open' ? given : given.split('=')[0]]);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
