import { expect, test } from 'vitest';

const words = (text) => text.split(/\s+/);
const credentials =
  words(`GITHUB_PAT DB_PASS SMTP_PASS DBPASS REDIS_AUTH SENTRY_DSN MYSQL_PWD PGPASSWORD PASSWD PassWord GPG_PASSPHRASE
    OPENAI_API_KEY API_KEYS APIKEY KEY_2 AWS_ACCESS_KEY_ID SECRET_KEY_BASE AccountKey accountkey privateKey githubPat
    GITHUB_PAT_WORK AUTH_HEADER BASICAUTH Authorization X-Api-Key Cookie COOKIES BEARER NPM_TOKEN SLACK_WEBHOOK
    SLACK_WEBHOOK_URL client_secret GOOGLE_APPLICATION_CREDENTIALS KEYCLOAK_SECRET MONKEY_TOKEN jwt`);
const harmless =
  words(`PATH HOME OLDPWD GIT_AUTHOR_NAME XAUTHORITY TOKENIZERS_PARALLELISM MAX_TOKENS max_output_tokens KEYBOARD_LAYOUT
    keywords MONKEY sort_key token_type AUTH_MODE TOKEN_TTL BYPASS_CACHE PASSENGERS PATTERN COMPAT KEYCLOAK_REALM`);

/** Names that say where a credential is, and hold none. */
export const leadingToCredentials = words('SSH_AUTH_SOCK API_KEY_FILE TOKEN_URL AWS_CONTAINER_CREDENTIALS_FULL_URI');
export const value = 'hunter-22';

/** Tests that a guard which goes by names agrees with all the others. `keepsIn` says whether it hides `value` under a name. */
export function testNamesOf(guard, keepsIn) {
  test.each(credentials)(`${guard} keeps %s in`, (name) => expect(keepsIn(name)).toBe(true));
  test.each(harmless)(`${guard} does not mind %s`, (name) => expect(keepsIn(name)).toBe(false));
}
