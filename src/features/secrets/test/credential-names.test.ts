import { expect, test } from 'vitest';
import { hasFeatures } from '../../../../test/support/features.ts';
import { concealCredentials } from '../../../platform/passkeys/conceal.ts';
import { holdsCredential } from '../../../platform/vault/credential-names.ts';
import { piecesOf } from '../../../platform/vault/masking/pieces.ts';
import { servers } from '../../servers/contract/routes.ts';
import { credentialsOf } from '../../servers/identity.ts';

const dryRuns = hasFeatures('dry-runs') && {
  ...(await import('../../dry-runs/changes/risk.ts')),
  ...(await import('../../dry-runs/confine/environment.ts')),
};
const tabs = hasFeatures('tabs') && (await import('../../tabs/tools/addresses.ts'));

const value = 'hunter-22';
const words = (text) => text.split(/\s+/);

/** For each guard that goes by names, whether it keeps the value in. */
const guardsOf = (name) => ({
  signingPage: concealCredentials({ env: { [name]: value } }, servers.connect.secrets).env[name] !== value,
  ...(dryRuns && {
    dryRun: !(name in dryRuns.withoutKeys({ [name]: value }, [])),
    review: dryRuns.looksSecret(`${name}="${value}"`),
  }),
  masker: piecesOf(JSON.stringify({ [name]: value })).includes(value),
  server: credentialsOf({ command: 'shop', args: [], env: { [name]: value } }).includes(value),
  ...(tabs && { tab: !tabs.withoutCredentials(`https://shop.invalid/?a=1&${name}=${value}`).includes(value) }),
});
const guardsThatSay = (name, answer) =>
  Object.entries(guardsOf(name)).flatMap(([guard, kept]) => (kept === answer ? [guard] : []));

test.each(
  words(`GITHUB_PAT DB_PASS SMTP_PASS DBPASS REDIS_AUTH SENTRY_DSN MYSQL_PWD PGPASSWORD PASSWD PassWord GPG_PASSPHRASE
    OPENAI_API_KEY API_KEYS APIKEY KEY_2 AWS_ACCESS_KEY_ID SECRET_KEY_BASE AccountKey accountkey privateKey githubPat
    GITHUB_PAT_WORK AUTH_HEADER BASICAUTH Authorization X-Api-Key Cookie COOKIES BEARER NPM_TOKEN SLACK_WEBHOOK
    SLACK_WEBHOOK_URL client_secret GOOGLE_APPLICATION_CREDENTIALS KEYCLOAK_SECRET MONKEY_TOKEN jwt`),
)('every guard keeps %s in', (name) => {
  expect(guardsThatSay(name, false)).toEqual([]);
});

test.each(
  words(`PATH HOME OLDPWD GIT_AUTHOR_NAME XAUTHORITY TOKENIZERS_PARALLELISM MAX_TOKENS max_output_tokens KEYBOARD_LAYOUT
    keywords MONKEY sort_key token_type AUTH_MODE TOKEN_TTL BYPASS_CACHE PASSENGERS PATTERN COMPAT KEYCLOAK_REALM`),
)('no guard minds %s', (name) => {
  expect(guardsThatSay(name, true)).toEqual([]);
});

test.each(words('SSH_AUTH_SOCK API_KEY_FILE TOKEN_URL AWS_CONTAINER_CREDENTIALS_FULL_URI'))(
  '%s only leads to a credential: it is not masked, and stays out of a dry run',
  (name) => {
    expect(holdsCredential(name)).toBe(false);
    if (dryRuns) expect(dryRuns.withoutKeys({ [name]: value }, [])).toEqual({});
  },
);

test('PWD is a folder in the environment, and a password in a connection string', () => {
  if (dryRuns) expect(dryRuns.withoutKeys({ PWD: '/project' }, [])).toEqual({ PWD: '/project' });
  expect(piecesOf(`UID=app;PWD=${value};`)).toContain(value);
});

if (tabs)
  test('a credential is hidden in an address that is itself a parameter', () => {
    expect(tabs.withoutCredentials('https://a.invalid/?next=/in?code=a?b&page=2#pat=c')).toBe(
      'https://a.invalid/?next=/in?code=(hidden)&page=2#pat=(hidden)',
    );
  });
