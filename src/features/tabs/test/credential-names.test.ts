import { expect, test } from 'vitest';
import { testNamesOf, value } from '../../../../test/support/credential-names.ts';
import { withoutCredentials } from '../tools/addresses.ts';

testNamesOf(
  "a tab's address",
  (name) => !withoutCredentials(`https://shop.invalid/?a=1&${name}=${value}`).includes(value),
);

test('a credential is hidden in an address that is itself a parameter', () => {
  expect(withoutCredentials('https://a.invalid/?next=/in?code=a?b&page=2#pat=c')).toBe(
    'https://a.invalid/?next=/in?code=(hidden)&page=2#pat=(hidden)',
  );
});
