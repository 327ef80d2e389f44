import { execFileSync } from 'node:child_process';
import { createPrivateKey, generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { drawn } from '../../../../test/support/sample-secrets.ts';
import { markerFor } from '../contract/secrets.ts';
import { createMasker } from './masker.ts';

const marker = markerFor('KEY');
const maskOf = (value, inParts = true) => createMasker([{ value, marker, inParts }]).mask;
const run = (command, input) => execFileSync('bash', ['-c', command], { input, encoding: 'utf8', stdio: 'pipe' });
const folder = mkdtempSync(join(tmpdir(), 'keys-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** The bytes that `openssl -text` shows under the headings of private numbers. */
function privateBytesIn(text) {
  const sections = text.matchAll(/^(?:priv|privateExponent|prime\d|exponent\d|coefficient):\s*\n((?: .*\n)+)/gm);
  return Array.from(sections, ([, body]) => body.replaceAll(marker, '').replace(/^\s*(00:)*0?/, ''))
    .join('')
    .replace(/[\s:]/g, '');
}

describe("a stored key's private numbers", () => {
  const keys = {
    rsa: { modulusLength: 1024 },
    'rsa-pss': { modulusLength: 1024 },
    dsa: { modulusLength: 1024 },
    ec: { namedCurve: 'P-256' },
    ed25519: {},
    x25519: {},
  };
  const pemOf = (type) => generateKeyPairSync(type, keys[type]).privateKey.export({ type: 'pkcs8', format: 'pem' });

  test.each(Object.keys(keys))('are masked in what openssl prints of %s, bound or not', (type) => {
    const pem = pemOf(type);
    const text = run('openssl pkey -text -noout', pem);
    expect(privateBytesIn(text)).not.toBe('');
    for (const inParts of [true, false]) expect(privateBytesIn(maskOf(pem, inParts)(text))).toBe('');
  });

  test.each(['rsa', 'ec', 'ed25519'])('of %s are masked between PEM, JWK, decimal and a file around them', (type) => {
    const pem = pemOf(type);
    const jwk = createPrivateKey(pem).export({ format: 'jwk' });
    const text = run('openssl pkey -text -noout', pem);
    for (const stored of [
      JSON.stringify({ keys: [jwk] }),
      JSON.stringify({ private_key: pem }),
      `A=1\nSIGNER="${pem}"\n`,
    ]) {
      expect(privateBytesIn(maskOf(stored)(text))).toBe('');
    }
    expect(maskOf(pem)(`"${jwk.d}"`)).toBe(`"${marker}"`);
    expect(maskOf(pem)(`d=${BigInt(`0x${Buffer.from(jwk.d, 'base64url').toString('hex')}`)}`)).toBe(`d=${marker}`);
  });

  test.each(['rsa -b 1024', 'ecdsa'])('of an OpenSSH key of %s are masked once it is converted', (type) => {
    const file = join(folder, type.slice(0, 3));
    const stored = run(`ssh-keygen -q -N '' -t ${type} -f ${file} && cat ${file}`);
    const text = run(`ssh-keygen -q -p -N '' -m PEM -f ${file} >&2 && openssl pkey -text -noout -in ${file}`);
    expect(privateBytesIn(text)).not.toBe('');
    expect(privateBytesIn(maskOf(stored)(text))).toBe('');
  });

  test("of an OpenSSH key of Ed25519 are masked, and the key's public half is not", () => {
    const file = join(folder, 'ed');
    const stored = run(`ssh-keygen -q -N '' -t ed25519 -f ${file} && cat ${file}`);
    const seed = Buffer.from(stored.replace(/-----.*/g, ''), 'base64').subarray(161, 193);
    expect(maskOf(stored, false)(seed.toString('hex'))).toMatch(new RegExp(`^0*${marker}$`));
    const published = readFileSync(`${file}.pub`, 'utf8');
    expect(maskOf(stored, false)(published)).toBe(published);
  });

  test('are masked only whole for a bound key', () => {
    const pem = pemOf('ed25519');
    const guess = Buffer.from(createPrivateKey(pem).export({ format: 'jwk' }).d, 'base64url')
      .toString('hex')
      .slice(0, -2);
    expect(maskOf(pem, false)(guess)).toBe(guess);
  });
});

describe('a shortened value', () => {
  const token = 'tok_live_9fK2mQ7xLp4Zr8Vb1Nc6Hd3Wy5';

  test.each([
    ["pytest's assertion", `assert 'Bearer tok_l...${token.slice(-13)}' == 'x'`, `assert 'Bearer ${marker}' == 'x'`],
    ["pytest's dictionary", `{'a': '${token.slice(0, 8)}...${token.slice(-8)}'}`, `{'a': '${marker}'}`],
    ["pytest's summary", `assert '${token.slice(0, 15)}...`, `assert '${marker}...`],
    ["unittest's", `'tok_[22 chars]${token.slice(-9)}'`, `'${marker}'`],
    ['an end after an ellipsis', `(…${token.slice(-6)})`, `(${marker})`],
    ['a label alone', 'Keys look like tok_live_... here', 'Keys look like tok_live_... here'],
  ])('in %s', (_what, shown, masked) => {
    expect(maskOf(token)(shown)).toBe(masked);
  });

  test("by Python's reprlib is masked for seeded tokens of any alphabet", () => {
    const alphabets = [undefined, 'abcdefghijklmnopqrstuvwxyz', '0123456789abcdef', 'abcdefXYZ0189.~-'];
    const tokens = Array.from({ length: 40 }, (_, index) => drawn(`token ${index}`, 35, alphabets[index % 4]));
    const script = 'import reprlib,sys\nfor v in sys.stdin.read().split(): print(reprlib.repr(v))';
    const shown = execFileSync('python3', ['-c', script], { input: tokens.join('\n'), encoding: 'utf8' }).split('\n');
    expect(tokens.map((each, index) => maskOf(each)(shown[index]))).toEqual(tokens.map(() => `'${marker}'`));
  });

  test.each(['Xk9#mP2$vL7q', 'Summer2027!x', 'hunter-2x-42', 'q7!Rz2#k'])(
    '%s is masked when cut at either end',
    (value) => {
      for (const range of [`1-${value.length - 1}`, '2-', `1-${value.length - 2}`]) {
        const shown = run(`cut -c${range}`, value);
        expect(maskOf(value)(shown)).toBe(`${marker}\n`);
        expect(maskOf(value, false)(shown)).toBe(shown);
      }
    },
  );

  test.each(['Password2027!', 'MyCompanyName-2027-prod', 'sk-ant-api03-Zq8Lm2Xv9Rt4Kp7Wn3Bc'])(
    'the words in %s are left alone',
    (value) => {
      const text = 'Password: MyCompanyName has keys such as sk-ant-api03-... in 2027-prod';
      expect(maskOf(value)(text)).toBe(text);
    },
  );
});
