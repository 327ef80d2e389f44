import { testNamesOf, value } from '../../../../test/support/credential-names.ts';
import { concealCredentials } from '../../../platform/passkeys/conceal.ts';
import { servers } from '../contract/routes.ts';
import { credentialsOf } from '../identity.ts';

testNamesOf(
  'the signing page',
  (name) => concealCredentials({ env: { [name]: value } }, servers.connect.secrets).env[name] !== value,
);
testNamesOf("a server's masking", (name) =>
  credentialsOf({ command: 'shop', args: [], env: { [name]: value } }).includes(value),
);
