import { expect, test } from 'vitest';
import { markRounded, refuseRounded } from './rounded-numbers.ts';

const check = (number) => () => refuseRounded(JSON.parse(markRounded(`{"a/b":[1,${number}]}`)));

test.each([
  '1234567890123456789',
  '1000000000000000001',
  '-9007199254740993',
  '340282366920938463463374607431768211455',
  '1234567890123456.78',
  '99999999999999.9900',
  '1.000000000000000001',
  '1e999',
  '1e-999',
])('%s is refused at its field', (number) => {
  const fields = [expect.objectContaining({ pointer: '/a~1b/1', keyword: 'inexact' })];
  expect(check(number)).toThrow(expect.objectContaining({ code: 'invalid_input', details: { fields } }));
});

test.each([
  '9007199254740991',
  '1000000000000000000000000',
  '6.0221407599999999e+23',
  '0.10000000000000001',
  '1234567.8899999999',
  '1.500000000000000000',
  '0.000000000000000000',
  '"1000000000000000001"',
])('%s passes', (number) => {
  expect(check(number)).not.toThrow();
});
