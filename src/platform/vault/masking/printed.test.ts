import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect, promisify } from 'node:util';
import { afterAll, describe, expect, test } from 'vitest';
import { markerFor } from '../contract/secrets.ts';
import { createMasker } from './masker.ts';

const marker = markerFor('KEY');
const maskerOf = (value, options) => createMasker([{ value, marker, inParts: true, ...options }]);
const run = (command, input) => execFileSync('bash', ['-c', command], { input, encoding: 'utf8', stdio: 'pipe' });
const folder = mkdtempSync(join(tmpdir(), 'printed-'));
afterAll(() => rmSync(folder, { recursive: true }));

const passwords = ['k7$Qp"x\\9!vR&e<2', 'correct horse battery staple', "Größe'März 2031€ß"];

describe.each([true, false])('with parts masked: %s', (inParts) => {
  test.each(passwords)('%s is masked as a list of bytes', (value) => {
    const { mask, maskDeep } = maskerOf(value, { inParts });
    const bytes = [...Buffer.from(value)];
    const lists = [
      JSON.stringify(bytes),
      inspect(bytes),
      bytes.map((byte) => `+     ${byte},\n`).join(''),
      `[${Int8Array.from(bytes).join(', ')}]`,
      `{${bytes.map((byte) => `0x${byte.toString(16)}`).join(', ')}}`,
    ];
    for (const list of lists) expect(mask(list).replace(/[\s[\]{}+,]/g, '')).toBe(marker);
    expect(maskDeep({ data: bytes, sizes: [1, 2, 3, 4, 5, 6, 7, 8] })).toEqual({
      data: [marker],
      sizes: [1, 2, 3, 4, 5, 6, 7, 8],
    });
  });

  test.each([
    ['cat -v', 'cat -v'],
    ['ascii()', 'python3 -c "import sys; print(ascii(sys.stdin.buffer.read().decode())[1:-1])"'],
    ['quoted-printable', 'python3 -m quopri'],
    ['Latin-1', 'iconv -f latin1 -t utf-8'],
    ['Windows-1252', 'iconv -f cp1252 -t utf-8'],
    ['question marks', `LC_ALL=C tr '\\200-\\377' '?'`],
  ])('a password outside ASCII is masked in %s', (_how, command) => {
    const value = "Größe'März 2031€x";
    expect(maskerOf(value, { inParts }).mask(run(command, value)).trim()).toBe(marker);
  });

  test.each(['--trace', '--trace-ascii'])("a password across two rows of curl's %s is masked", async (flag) => {
    const server = createServer((_request, response) => response.end());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${server.address().port}/`;
    const body = `pad=${'x'.repeat(300)}&password=${passwords[1]}`;
    const { stdout } = await promisify(execFile)('curl', ['-s', '--noproxy', '*', flag, '-', '-d', body, url]);
    server.close();
    const masked = maskerOf(passwords[1], { inParts }).mask(stdout);
    expect(masked).not.toMatch(/correc|horse|batter|taple|68 6f 72 73 65/);
    expect(masked).toContain('Send data');
  });
});

describe('beside a stored key', () => {
  test.each(['ed25519', 'ecdsa', 'rsa -b 1024'])('its OpenSSH public key of %s is left alone', (type) => {
    const file = join(folder, type.slice(0, 3));
    const stored = run(`ssh-keygen -q -N '' -C ann@laptop -t ${type} -f ${file} && cat ${file}`);
    const { mask } = maskerOf(stored, { held: true });
    const published = readFileSync(`${file}.pub`, 'utf8');
    expect(mask(published)).toBe(published);
    expect(mask(stored).trim()).toBe(marker);
  });

  test.each(['ed25519', 'EC -pkeyopt group:P-256', 'RSA -pkeyopt bits:1024'])(
    'its certificate of %s is left alone, and its last lines are not',
    (type) => {
      const file = join(folder, 'key.pem');
      const stored = run(`openssl genpkey -algorithm ${type} | tee ${file}`);
      const { mask } = maskerOf(stored);
      // The three names move the public key to each place in a group of base64.
      const published = run(
        `openssl pkey -pubout -in ${file}; for n in a ab abc; do openssl req -new -x509 -key ${file} -subj /CN=$n; done`,
      );
      expect(mask(published)).toBe(published);
      const line = stored.split('\n').at(type.startsWith('EC') ? 2 : -3);
      expect(mask(line)).toBe(marker);
    },
  );
});

test("a command that holds a .env file keeps everyday words, and not the file's PIN", () => {
  const { mask } = maskerOf('PG_PASSWORD=postgres\nADMIN_PIN=4821\nDB_PASS=lily\n', { held: true });
  expect(mask('image: postgres:16, PG_PASSWORD: postgres, 4821, lily')).toBe(
    `image: postgres:16, PG_PASSWORD: ${marker}, ${marker}, ${marker}`,
  );
});
