import { execFileSync } from 'node:child_process';
import { createCipheriv } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Zip, ZipDeflate, zipSync } from 'fflate';
import { createTar } from 'nanotar';
import { expect, test } from 'vitest';
import { pagesPdf, saying, stream } from '../../../../test/packs/pdf-files.ts';
import { createMasker } from '../masking/masker.ts';
import { checkLimits, FileCheck } from './check.ts';

const [secret, harmless, russian] = ['sk-Zq41x7Lm2Vb9Tt0Rr5', 'nothing-to-see-here-1', 'пароль-от-кассы-77'];
const masking = createMasker([secret, russian].map((value) => ({ value, marker: '•••', held: true })));
const verdictOn = (bytes, limits = {}) =>
  new FileCheck([masking], { ...checkLimits, ...limits }).verdictOn([Buffer.from(bytes)]);

const noise = (length) =>
  createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(length));
/** Among repeated words, so that deflate does not store it as it is. */
const prose = (word) => Buffer.from(`${'Some words. '.repeat(50)}${word}${' Some more.'.repeat(50)}`);
const pandoc = (format, input) =>
  execFileSync('pandoc', ['-f', 'markdown-smart', '-t', format, '-M', 'title=T', '-o', '-'], { input });
const zipOf = (bytes, level = 6) => zipSync({ 'empty/': new Uint8Array(), a: prose('first'), b: [bytes, { level }] });
const pdfWith = (bytes, filter) => pagesPdf([stream(bytes.toString('latin1'), `/Filter ${filter}`)]);
const page = (word) => deflateSync(`${'q Q '.repeat(200)}${saying(word)}`);
const qpdf = (...args) => execFileSync('qpdf', [...args, '-']);
const python = (code, input) =>
  execFileSync('python3', ['-c', `import sys; d = sys.stdin.buffer.read(); sys.stdout.buffer.write(${code})`], {
    input,
  });

/** Its sizes follow each entry, as when a program zips into a pipe. */
function streamedZip(bytes) {
  const parts = [];
  const zip = new Zip((_error, part) => parts.push(part));
  for (const [name, data] of Object.entries({ a: prose('first'), b: bytes })) {
    const entry = new ZipDeflate(name);
    zip.add(entry);
    entry.push(data, true);
  }
  zip.end();
  return Buffer.concat(parts);
}

test.each(
  Object.entries({
    text: prose,
    'base64 text': (word) => prose(word).toString('base64'),
    'UTF-16': (word) => Buffer.from(`${prose(word)}`, 'utf16le'),
    'binary data': (word) => Buffer.concat([noise(300_000), Buffer.from(word), noise(100)]),
    docx: (word) => pandoc('docx', prose(word)),
    odt: (word) => pandoc('odt', prose(word)),
    epub: (word) => pandoc('epub', prose(word)),
    'a docx that changes style within it': (word) => pandoc('docx', `${word.slice(0, 8)}**${word.slice(8)}**`),
    'a streamed zip': (word) => streamedZip(prose(word)),
    "a zip entry's name": (word) => zipSync({ [word]: prose('a') }),
    'a zip in a zip': (word) => zipOf(zipOf(prose(word))),
    'a zip stored in a zip': (word) => zipOf(zipOf(prose(word)), 0),
    gzip: (word) => gzipSync(prose(word)),
    'a named gzip': (word) => execFileSync('gzip', ['-c', pagesPdf([stream(saying(word))])]),
    "a gzip's second member": (word) => Buffer.concat([gzipSync(noise(200_000)), gzipSync(prose(word))]),
    'a gzip that is cut short': (word) => gzipSync(prose(word)).subarray(0, -9),
    'a zip in a tar.gz': (word) => gzipSync(createTar([{ name: 'a.zip', data: zipOf(prose(word)) }])),
    'a zip in a data URI': (word) => `<a href="data:application/zip;base64,${btoa(latin1(zipOf(prose(word))))}">`,
    PDF: (word) => readFileSync(pdfWith(page(word), '/FlateDecode')),
    "a PDF's object stream": (word) =>
      qpdf('--object-streams=generate', pagesPdf([stream('')], { catalog: `/Note (${word})` })),
    'a PDF that spaces its letters': (word) =>
      qpdf(pagesPdf([stream(`BT [${[...word].map((letter) => `(${letter})`).join('-12')}] TJ ET`)])),
    'a PDF in ASCII85, as ReportLab writes': (word) =>
      readFileSync(
        pdfWith(
          python("__import__('base64').a85encode(d, wrapcol=60) + b'~>'", page(word)),
          '[/ASCII85Decode /FlateDecode]',
        ),
      ),
    'a PDF in hex': (word) => readFileSync(pdfWith(`${page(word).toString('hex')}>`, '[/ASCIIHexDecode /FlateDecode]')),
  }),
)('a secret is found in %s, and the same file without it passes', async (_kind, make) => {
  expect([await verdictOn(make(secret)), await verdictOn(make(harmless))]).toEqual(['secret', 'clean']);
});

function latin1(bytes) {
  return Buffer.from(bytes).toString('latin1');
}

test('a secret in another script is found in UTF-16 of either order', async () => {
  const little = Buffer.from(`\ufeffключ ${russian}`, 'utf16le');
  expect([await verdictOn(little), await verdictOn(Buffer.from(little).swap16())]).toEqual(['secret', 'secret']);
});

test('a secret is found wherever a file is cut into windows', async () => {
  const kinds = [Buffer.from(secret), gzipSync(prose(secret)), zipOf(prose(secret))];
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...kinds), fc.integer({ min: -300, max: 5 }), async (part, shift) => {
      const file = Buffer.concat([Buffer.alloc(128 * 1024 + Math.max(shift, -part.length - 70), ' '), part, prose('')]);
      expect(await verdictOn(file)).toBe('secret');
    }),
    { seed: 1, numRuns: 150 },
  );
});

test.each(
  Object.entries({
    'an encrypted zip': () => Buffer.from(zipSync({ a: prose('') })).fill(1, 6, 7),
    'a zip packed with bzip2': () => Buffer.from(zipSync({ a: prose('') })).fill(12, 8, 9),
    'a damaged gzip': () => gzipSync(prose('')).fill(0xff, 10, 20),
    xz: () => python("__import__('lzma').compress(d)", prose('')),
    bzip2: () => python("__import__('bz2').compress(d)", prose('')),
    'an encrypted PDF': () => qpdf('--encrypt', '', 'owner', '256', '--', pagesPdf([stream(saying('a'))])),
    'a PDF packed with LZW': () => readFileSync(pdfWith('abc', '/LZWDecode')),
    'six layers of gzip': () => [1, 2, 3, 4, 5, 6].reduce((bytes) => gzipSync(bytes), prose('')),
  }),
)('%s cannot be checked', async (_kind, make) => {
  expect(await verdictOn(make())).toBe('unchecked');
});

test('all the files of a check share one cap on what is unpacked, and tiny parts count', async () => {
  const check = new FileCheck([masking], { ...checkLimits, unpackedBytes: 3_000_000 });
  const file = gzipSync(Buffer.alloc(2_000_000));
  expect([await check.verdictOn([file]), await check.verdictOn([file])]).toEqual(['clean', 'unchecked']);
  const many = Buffer.concat(Array(100).fill(gzipSync('a')));
  expect([await verdictOn(many), await verdictOn(many, { unpackedBytes: 100_000 })]).toEqual(['clean', 'unchecked']);
});

test('a large file is searched in small pieces, each in a turn of its own', async () => {
  const pieces = [];
  let isSameTurn = false;
  function mask(text) {
    pieces.push({ isSmall: text.length < 200_000, isSameTurn });
    isSameTurn = true;
    setImmediate(() => {
      isSameTurn = false;
    });
    return text;
  }
  const file = Buffer.concat([noise(2_000_000), gzipSync(Buffer.alloc(4_000_000))]);
  expect(await new FileCheck([{ mask, maskDeep: mask }]).verdictOn([file])).toBe('clean');
  expect(pieces.length).toBeGreaterThan(40);
  expect(pieces.filter(({ isSmall, isSameTurn }) => !isSmall || isSameTurn)).toEqual([]);
});
