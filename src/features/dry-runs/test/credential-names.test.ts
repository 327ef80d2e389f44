import { expect, test } from 'vitest';
import { leadingToCredentials, testNamesOf, value } from '../../../../test/support/credential-names.ts';
import { looksSecret } from '../changes/text-facts.ts';
import { withoutKeys } from '../confine/environment.ts';

testNamesOf("a dry run's environment", (name) => !(name in withoutKeys({ [name]: value }, [])));
testNamesOf('the review', (name) => looksSecret(`${name}="${value}"`));

test.each(leadingToCredentials)('%s only leads to a credential, and stays out of a dry run', (name) => {
  expect(withoutKeys({ [name]: value }, [])).toEqual({});
});

test('PWD is a folder in the environment', () => {
  expect(withoutKeys({ PWD: '/project' }, [])).toEqual({ PWD: '/project' });
});
