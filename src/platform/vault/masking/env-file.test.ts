import { describe, expect, test } from 'vitest';
import { markerFor } from '../contract/secrets.ts';
import { createEnvMasker } from './env-masker.ts';
import { createMasker } from './masker.ts';

const marker = markerFor('DOTENV');
const file = `# The shop
NODE_ENV=production
PORT=3000
DB_PASS=swordfish
SMTP_PASS=hunter2
REDIS_AUTH="correct horse battery"
API_URL=http://localhost:3000/api
DB_USER=shopapp
ADMIN_PASS=shopapp
PG_PASSWORD=postgres
USE_AUTH=true
SSL_KEY=./certs/server.key
PASSWORD_HASHER=argon2id
SESSION_COOKIE_NAME=shop_session
MODEL=claude-3-5-sonnet-20241022
DATABASE_URL=postgres://app:p%40ss-w0rd@db.internal:5432/shop
STRIPE=sk_live_9fK2mQ7xLp4Zr8Vb1Nc6Hd3W
`;
const secrets = ['swordfish', 'hunter2', 'correct horse battery', 'p@ss-w0rd', 'sk_live_9fK2mQ7xLp4Zr8Vb1Nc6Hd3W'];
const stored = (value) => createMasker([{ value, marker, inParts: true }]).mask;

function inProject(text) {
  const masker = createEnvMasker('/work/shop');
  masker.learn(text, { isReadable: true });
  return (shown) => masker.mask(shown).replace(/«secret:[\w.]+»/g, marker);
}

describe.each([
  ['stored', stored],
  ["a project's", inProject],
])('in %s .env', (_kind, maskOf) => {
  const mask = maskOf(file);

  test.each(secrets)('%s is masked by itself', (value) => {
    expect(mask(`got <${value}>`)).toBe(`got <${marker}>`);
  });

  test.each([`{"PG_PASSWORD": "postgres"}`, `declare -x ADMIN_PASS="shopapp"`, 'PG_PASSWORD: postgres'])(
    'an everyday word is masked after its name, as in %s',
    (text) => expect(mask(text)).toBe(text.replace(/postgres|shopapp/, marker)),
  );

  test.each(['SECRET_KEY_BASE', 'API_KEY_PROD', 'JWT_SECRET_OLD'])('a plain value of %s is masked', (name) => {
    expect(maskOf(`PORT=1\n${name}=winter-garden\n`)('got winter-garden')).toBe(`got ${marker}`);
  });

  test('ordinary text is left alone', () => {
    const text = `PORT=4000\nPORT=30001\nAPI_URL=http://localhost:4000/api\nDB_PASS=\nSMTP_PASS=changeme
      postgres runs shopapp in production: true. shop_session, ./certs/server.key, argon2id, claude-3-5-sonnet-20241022, db.internal:5432`;
    expect(mask(text)).toBe(text);
  });

  test('a changed setting beside the secrets stays whole', () => {
    const masked = mask(file.replace('PORT=3000', '-PORT=3000\n+PORT=4000'));
    expect(masked).toContain('NODE_ENV=production\n-PORT=3000\n+PORT=4000\n');
    for (const value of secrets) expect(masked).not.toContain(value);
  });

  test.each([
    ['a byte order mark and CRLF', '\uFEFFDB_PASS=tigerlily\r\nA=1\r\n', 'tigerlily'],
    ['CR alone', 'A=1\rDB_PASS=tigerlily\r', 'tigerlily'],
    ['export, spaces and a comment', "A=1\n  export DB_PASS = 'tiger lily' # the old one\n", 'tiger lily'],
    ['a # in the value', 'A=1\nDB_PASS=tig#er;li&ly\n', 'tig#er;li&ly'],
    ['escapes', 'A=1\nDB_PASS="ti\\"ger\\$lily"\n', 'ti"ger$lily'],
    ["the shell's quoting", "A=1\nDB_PASS='ti'\\''gerlily'\n", "ti'gerlily"],
    ['a name given twice', 'DB_PASS=tigerlily\nDB_PASS=otherword\n', 'tigerlily'],
    ['a line commented out', 'A=1\n# DB_PASS=tigerlily\nB=2', 'tigerlily'],
    ['several lines', 'A=1\nDB_PASS="first line 1\nsecond line 2"\n', 'second line 2'],
    ['lower case', 'a=1\ndb.password=tigerlily\n', 'tigerlily'],
    ['no name, in a comment', 'A=1\nB=2\n# was aB3dE5fG7hJ9 once\n', 'aB3dE5fG7hJ9'],
    [
      'a name that says nothing',
      'A=1\nLICENCE=3f2a9c1e-77b4-4d0a-9e21-5c8b6a1f0d34\n',
      '3f2a9c1e-77b4-4d0a-9e21-5c8b6a1f0d34',
    ],
    ['punctuation and a name that says nothing', 'A=1\nDB=Xk9!mP2$vL7q\n', 'Xk9!mP2$vL7q'],
    ['one line', 'DB_PASS=tigerlily', 'tigerlily'],
    ['a connection string', 'A=1\nDB="Server=db;Password=tigerlily;"\n', 'tigerlily'],
  ])('a value is found with %s', (_how, text, value) => {
    expect(maskOf(text)(`<${value}>`)).toBe(`<${marker}>`);
  });
});

test('a stored file that is printed whole is one marker', () => {
  expect(stored(file)(file)).toBe(`${marker}\n`);
});

test("a bound file's values are not masked alone, which would test guesses", () => {
  expect(createMasker([{ value: file, marker }]).mask('swordfish DB_PASS=swordfish')).toBe(
    'swordfish DB_PASS=swordfish',
  );
});
