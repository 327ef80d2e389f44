import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../test/support/service.ts';
import { hashOf } from '../../platform/system/keys.ts';
import { readConfig, resolveEntry } from './configs/index.ts';
import { credentialsOf, hider, identityOf, targetOf } from './identity.ts';

const identity = (launch) =>
  identityOf(
    launch,
    hider((text) => hashOf(text).slice(0, 12)),
  );
const command = (args, env = {}) => ({ command: 'shop', args, env });

test.each([
  command(['--api-key', 'hunter22']),
  command(['--token=hunter22']),
  command(['postgres://app:hunter22@localhost/shop']),
  command(['--header', 'Authorization: Bearer hunter22']),
  command(['--config', '{"apiKey":"hunter22"}']),
  command([], { DATABASE: 'postgres://app:hunter22@localhost/shop' }),
  command([], { GITHUB_PAT: 'hunter22' }),
  { url: 'https://shop.invalid/mcp?key=hunter22&v=1', headers: {} },
  { url: 'https://shop.invalid/mcp', headers: { Authorization: 'Bearer hunter22' } },
])('the credential in %j is found, and is not in the identity', (launch) => {
  expect(credentialsOf(launch).filter(Boolean)).toEqual(['hunter22']);
  expect(JSON.stringify(identity(launch))).not.toContain('hunter22');
});

test.each(['NODE_OPTIONS', 'PATH', 'TOKEN_URL', 'CREDENTIAL_HELPER', 'API_KEY_FILE'])(
  '%s steers the program',
  (name) => {
    expect(identity(command([], { [name]: 'a' }))).not.toEqual(identity(command([], { [name]: 'b' })));
  },
);

test('an identity is what the first release stored and pinned, whichever names count as credentials today', () => {
  const launch = command(['--pwd', 'hunter22', '--dsn=hunter22', '--max-tokens', '9'], {
    MYSQL_PWD: 'a',
    SENTRY_DSN: 'b',
    MAX_TOKENS: 'c',
    GITHUB_PAT: 'd',
  });
  expect(identityOf(launch, (text) => `<${text}>`)).toEqual({
    command: 'shop',
    args: ['--pwd', 'hunter22', '--dsn=hunter22', '--max-tokens', '<9>'],
    env: { MYSQL_PWD: '<a>', SENTRY_DSN: '<b>', MAX_TOKENS: '[credential]', GITHUB_PAT: '[credential]' },
  });
  expect(targetOf(identity(launch))).toBe('shop --pwd ••• --dsn=••• --max-tokens •••');
  expect(credentialsOf(launch).filter(Boolean)).toEqual(['a', 'b', 'd', 'hunter22', 'hunter22']);
});

test("so is what a config file's references add to it", () => {
  const folder = tempFolder();
  const entry = `{ command: shop, env: { A: "\${MYSQL_PWD}", B: "\${GITHUB_PAT}" } }`;
  writeFileSync(join(folder, 'config.yaml'), `mcp_servers: { shop: ${entry} }`);
  writeFileSync(join(folder, '.env'), 'MYSQL_PWD=a\nGITHUB_PAT=b');
  const config = readConfig(join(folder, 'config.yaml'));
  const { fromFiles, credentials } = resolveEntry(config, config.entries[0], new Map());
  expect(fromFiles).toEqual({ MYSQL_PWD: 'a' });
  expect(credentials, "masking goes by today's names").toEqual(['a', 'b']);
});
