import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { encodings, stillShows } from '../../../../test/support/encodings.ts';
import { sampleSecrets, secretShapes } from '../../../../test/support/sample-secrets.ts';
import { markerFor } from '../contract/secrets.ts';
import { createMasker } from './masker.ts';

const marker = markerFor('KEY');
const maskerOf = (value, options = {}) => createMasker([{ value, marker, inParts: true, ...options }]);
const maskerOfAll = (secrets) =>
  createMasker(secrets.map(({ name, value }) => ({ value, marker: markerFor(name), inParts: true })));
const samples = sampleSecrets(7);
const masker = maskerOfAll(samples);
const token = secretShapes.token('one');
const prose = readFileSync(new URL('../../../../LICENSE', import.meta.url), 'utf8').repeat(6);

function streamed(from, text, sizes = [Infinity], { pausing = false } = {}) {
  const [bytes, stream, parts] = [Buffer.from(text), from.stream(), []];
  for (let [at, turn] = [0, 0]; at < bytes.length; at += sizes[turn++ % sizes.length]) {
    parts.push(stream.push(bytes.subarray(at, at + sizes[turn % sizes.length])));
    if (pausing) parts.push(stream.settle());
  }
  return Buffer.concat([...parts, stream.end()]);
}

test.each(Object.entries(encodings))('%s is masked, for each shape of value', (_form, encode) => {
  for (const { name, value } of samples) {
    const masked = streamed(masker, encode(value));
    expect(String(masked)).toContain(markerFor(name));
    expect(stillShows(masked, value, encode), `${name}: ${masked}`).toBe(false);
    expect(stillShows(encode(value), value, encode)).toBe(true);
  }
});

describe('in a stream', () => {
  const sizes = fc
    .array(fc.integer({ min: 1, max: 3000 }), { minLength: 1, maxLength: 5 })
    .map((list) => [...list, 300]);
  const filler = fc.tuple(fc.nat(prose.length), fc.nat(5000)).map(([at, length]) => prose.slice(at, at + length));

  test('planted forms are masked the same wherever the chunks are cut', () => {
    const planted = fc.tuple(filler, fc.constantFrom(...samples), fc.constantFrom(...Object.values(encodings)));
    fc.assert(
      fc.property(fc.array(planted, { minLength: 1, maxLength: 3 }), sizes, (plants, cuts) => {
        const pieces = plants.flatMap(([text, { value }, encode]) => [`${text}\n`, encode(value), '\n']);
        const text = Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
        const masked = streamed(masker, text, cuts);
        expect(String(masked)).toBe(String(streamed(masker, text)));
        for (const [before, { name }] of plants) {
          // A letter beside a cut-off value can happen to be the one that is missing.
          expect(String(masked)).toContain(before.slice(8, -8));
          expect(String(masked)).toContain(markerFor(name));
        }
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  test('a value of any characters is masked whole, between any neighbours', () => {
    const awkward = fc.string({ unit: fc.constantFrom(...'%&\\#;nux0124af"\' \n\x1b[mé'), maxLength: 20 });
    const value = fc.tuple(awkward, fc.string({ unit: 'binary', maxLength: 20 })).map(([a, b]) => `${a}k3Y!${b}w9Q_`);
    fc.assert(
      fc.property(value, awkward, awkward, fc.boolean(), (secret, before, after, inParts) => {
        const masked = String(streamed(maskerOf(secret, { inParts }), before + secret + after, [7]));
        expect(masked).toContain(marker);
        expect(masked).not.toMatch(/k3Y|w9Q/);
      }),
      { seed: 2, numRuns: 150 },
    );
  });

  test('bytes with no secret come through unchanged', () => {
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 9000, size: 'max' }), sizes, (bytes, cuts) =>
        streamed(masker, bytes, cuts).equals(bytes),
      ),
      { seed: 3, numRuns: 40 },
    );
  });

  test('a writer that pauses after each byte gives nothing of the value away', () => {
    expect(String(streamed(maskerOf(token), `key ${token}.\n`, [1], { pausing: true }))).toBe(`key ${marker}.\n`);
    const encoded = streamed(maskerOf(token), `${encodings.hex(token)}\n`, [1], { pausing: true });
    expect(String(encoded)).toBe(`${encodings.hex(token).slice(0, 3)}${marker}\n`);
  });

  test('a prompt shows as soon as its writer pauses', () => {
    const stream = maskerOf('Password-2027!x').stream();
    expect(`${stream.push(Buffer.from('password: '))}${stream.settle()}`).toBe('password: ');
  });

  test('what is held back does not grow', () => {
    const stream = masker.stream();
    const chunk = Buffer.alloc(100_000, '-');
    const shown = Array.from({ length: 20 }, () => stream.push(chunk).length);
    expect(shown.slice(1)).toEqual(Array(19).fill(chunk.length));
  });
});

test('the marker names the secret, among a thousand, and the text around stays', () => {
  const many = Array.from({ length: 1000 }, (_, index) => ({
    name: `K${index}`,
    value: secretShapes.token(`${index}`),
  }));
  const text = many.map(({ value }) => `\x1b[32mok\x1b[0m ${value};`).join('\n');
  expect(maskerOfAll(many).mask(text)).toBe(many.map(({ name }) => `\x1b[32mok\x1b[0m ${markerFor(name)};`).join('\n'));
});

test('overlapping secrets leave nothing of either', () => {
  const both = createMasker(['abc123-shared-part', 'shared-part-xyz789'].map((value) => ({ value, marker })));
  expect(both.mask('(abc123-shared-part-xyz789)')).toBe(`(${marker})`);
});

test('punctuation at the ends of a value goes with it', () => {
  const value = '!!Tr0ub4dor&3xyz?)';
  for (const form of ['\\x escapes', 'hex HTML entities', 'percent-encoded twice', 'separated by spaces']) {
    expect(maskerOf(value).mask(`is ${encodings[form](value)} now`)).toBe(`is ${marker} now`);
  }
});

test('a value of punctuation alone is masked, plain and quoted', () => {
  const value = '!@#$%^&*()"{}';
  for (const form of ['literal', 'JSON escapes', 'percent-encoding', 'XML entities', 'base64']) {
    expect(maskerOf(value).mask(encodings[form](value))).toBe(marker);
  }
});

test.each([
  ['outer quotes trimmed', '"s3cr3t-quoted"', 's3cr3t-quoted'],
  ['a piece of a PowerShell error', 'first1&second', 'second'],
  ["a URL's password", 'postgres://app:hunter-2x@db.internal:5432/shop', 'hunter-2x'],
  ["a connection string's password", 'Server=db;User Id=app;Password=hunter-2x;', 'hunter-2x'],
  ["a YAML file's password", 'user:\n  name: admin\n  password: Tr0ub4dor-x3\n', 'Tr0ub4dor-x3'],
  ['one line', 'first line 1\r\nsecond line 2\r\n', 'second line 2'],
  ["Hermes's shortened token", token, `${token.slice(0, 6)}...${token.slice(-4)}`],
])('%s is masked', (_what, value, shown) => {
  expect(maskerOf(value).mask(`<${shown}>`)).toBe(`<${marker}>`);
});

test("a JSON credential's secret members are masked, and its braces and plain members are not", () => {
  const key = secretShapes['PEM key']('json');
  const account = {
    type: 'service_account',
    client_secret: 'plain words 42',
    private_key: key,
    token_uri: 'https://oauth2.example.com/token',
  };
  const { mask } = maskerOf(JSON.stringify(account, null, 2));
  expect(mask(key)).not.toContain(key.split('\n')[2]);
  expect(mask('is plain words 42')).toBe(`is ${marker}`);
  const ordinary = '{\n  "type": "service_account",\n  "a": {}\n}\nhttps://oauth2.example.com/token';
  expect(mask(ordinary)).toBe(ordinary);
});

test.each(['a', 'true', '1234', 'password', 'production', '12345678', '127.0.0.1', 'my_database'])(
  '%s does not shred ordinary output',
  (value) => {
    const text = 'A password is true in production: 12345678 rows of my database at 127.0.0.1';
    expect(maskerOf(value).mask(text)).toBe(text);
  },
);

test.each([
  [`NODE_ENV=production\nPORT=3000\nAPI_KEY=${token}\n`, 'PORT=3000 and NODE_ENV=production'],
  [`apiVersion: v1\nclusters:\n  token: ${token}\n`, 'clusters: and apiVersion: v1'],
  [`https://hooks.chat.example/services/T024BE7LD/${token}`, 'https://chat.example/services/list'],
  [JSON.stringify({ token_type: 'access_token', token }), 'no access_token was given'],
])('the everyday parts of a stored file or address do not shred ordinary output (%#)', (value, text) => {
  expect(maskerOf(value).mask(`${text} ${token}`)).toBe(`${text} ${marker}`);
});

test('a short value is masked in its quoted forms where a command held it', () => {
  expect(maskerOf('p@"s1', { held: true }).mask('?w=p%40%22s1 "p@\\"s1"')).toBe(`?w=${marker} "${marker}"`);
});

test('a short value is masked as a word where a command held it', () => {
  expect(maskerOf('cat', { held: true }).mask('cat concatenate "cat"')).toBe(`${marker} concatenate "${marker}"`);
});

test('matched whole, a right start of a guess looks like a wrong one', () => {
  const { mask } = maskerOf(token, { inParts: false });
  for (const form of ['literal', 'base64', 'hex']) {
    const guess = encodings[form](`${token.slice(0, -2)}00`);
    expect(mask(guess)).toBe(guess);
    expect(mask(encodings[form](token))).toBe(marker);
  }
});

test.each([
  ['random', Array.from({ length: 1600 }, (_, at) => secretShapes.token(`${at}`)).join('')],
  ['repetitive', 'abcd1234'.repeat(8192)],
])('a %s value of 64 KiB is masked', (_kind, value) => {
  expect(String(streamed(maskerOf(value), `<${value}>`, [4096]))).toBe(`<${marker}>`);
});

test('keys and long numbers are masked too, and what is clean is not copied', () => {
  const { maskDeep } = createMasker([token, '4929173650'].map((value) => ({ value, marker })));
  expect(maskDeep({ [token]: [4929173650, 1, null] })).toEqual({ [marker]: [marker, 1, null] });
  const clean = { rows: [{ text: 'nothing here at all' }] };
  expect(maskDeep(clean)).toBe(clean);
});
