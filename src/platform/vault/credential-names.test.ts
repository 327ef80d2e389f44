import { expect, test } from 'vitest';
import { leadingToCredentials, testNamesOf, value } from '../../../test/support/credential-names.ts';
import { holdsCredential } from './credential-names.ts';
import { piecesOf } from './masking/pieces.ts';

testNamesOf('the masker', (name) => piecesOf(JSON.stringify({ [name]: value })).includes(value));

test.each(leadingToCredentials)('%s only leads to a credential, and is not masked', (name) => {
  expect(holdsCredential(name)).toBe(false);
});

test('PWD is a password in a connection string', () => {
  expect(piecesOf(`UID=app;PWD=${value};`)).toContain(value);
});
