import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from 'vitest';
import { launchChromium } from '../support/browser.ts';
import { tempFolder } from '../support/service.ts';
import { connectTo, reasonOf } from './client.ts';
import {
  check,
  described,
  everythingIn,
  font,
  looksOf,
  pagesPdf,
  rewritten,
  saved,
  saying,
  scannedPdf,
  stream,
  textOf,
} from './pdf-files.ts';

const { call } = await connectTo('packs/pdf');
const sizeOf = (file) => statSync(file).size;
const plain = pagesPdf(['one', 'two', 'three'].map(saying));

async function made(tool, files, input = {}, options = {}) {
  const output_folder = tempFolder();
  const result = await call(tool, { files, output_folder, ...input }, options);
  expect(result).not.toHaveProperty('isError');
  const file = join(output_folder, readdirSync(output_folder)[0]);
  check(file);
  return file;
}

async function refusal(tool, files, input = {}) {
  const output_folder = tempFolder();
  const result = await call(tool, { files, output_folder, ...input });
  expect(readdirSync(output_folder)).toEqual([]);
  return reasonOf(result);
}

describe('a report printed by Chromium', () => {
  let printed = '';
  let looks = [];
  beforeAll(async () => {
    const browser = await launchChromium();
    const page = await browser.newPage();
    const sections = [1, 2, 3].map(
      (n) => `<section style="break-after: page"><h1 id="s${n}">Chapter ${n}</h1><a href="#s${(n % 3) + 1}">Next</a>
        <p style="background: linear-gradient(red, #00f8); opacity: .8">${'Grüße, Привет. '.repeat(60)}</p>
        <canvas></canvas></section>`,
    );
    await page.setContent(`${sections.join('')}<script>
      document.querySelectorAll('canvas').forEach((c, n) => c.getContext('2d').fillRect(n * 40, 9, 70, 70))</script>`);
    printed = saved(await page.pdf({ outline: true, tagged: true, printBackground: true }));
    await browser.close();
    looks = looksOf(printed);
    expect(new Set(looks).size).toBe(3);
  });

  test.each([
    ['as it is', undefined],
    ['linearised by qpdf', ['--linearize', '--object-streams=generate']],
    ['unpacked by qpdf', ['--qdf']],
  ])('looks the same after each tool, %s', async (_name, options) => {
    const file = options ? rewritten(printed, ...options) : printed;
    expect(looksOf(await made('merge', [plain, file]))).toEqual([...looksOf(plain), ...looks]);
    expect(looksOf(await made('extract_pages', [file], { pages: '3–2，3' }))).toEqual([looks[2], looks[1], looks[2]]);
    const compressed = await made('compress', [file]);
    expect(looksOf(compressed)).toEqual(looks);
    expect(sizeOf(compressed)).toBeLessThanOrEqual(sizeOf(file));
  });

  test('shrinks, and keeps its tags', async () => {
    const compressed = await made('compress', [printed]);
    expect(sizeOf(compressed)).toBeLessThan(sizeOf(printed) * 0.9);
    expect(everythingIn(compressed)).toContain('/StructTreeRoot');
  });

  test('keeps bookmarks and links on the right pages, and shares fonts, when merged with itself', async () => {
    const merged = await made('merge', [printed, printed]);
    const { outlines, pages, qpdf } = described(merged);
    expect(outlines.map(({ title, destpageposfrom1 }) => `${title}@${destpageposfrom1}`)).toEqual(
      [1, 2, 3, 4, 5, 6].map((page) => `Chapter ${((page - 1) % 3) + 1}@${page}`),
    );
    const object = (ref) => qpdf[1][`obj:${ref}`].value;
    const refs = pages.map((page) => page.object);
    const targets = refs.map((ref) => refs.indexOf(object(object(ref)['/Annots'][0])['/Dest'][0]) + 1);
    expect(targets).toEqual([2, 3, 1, 5, 6, 4]);
    expect(sizeOf(merged)).toBeLessThan(sizeOf(printed) * 1.3);
  });

  test('leaves no trace of other chapters in an extract', async () => {
    const extract = await made('extract_pages', [printed], { pages: '2' });
    expect(new Set(everythingIn(extract).match(/Chapter \d/g))).toEqual(new Set(['Chapter 2']));
    const objects = Object.values(described(extract).qpdf[1]);
    expect(objects.filter(({ value }) => value?.['/Type'] === '/Page')).toHaveLength(1);
  });
});

test('an extract carries nothing of other pages through shared resources, links, replies or threads', async () => {
  const drawing = (content, entries = '') => stream(content, `/Subtype /Form /BBox [0 0 300 200] ${entries}`);
  const resources = `${font} /XObject <</Mine 7 0 R /Theirs 8 0 R /In#6eer 9 0 R /Borrowed 10 0 R>>`;
  const file = pagesPdf(['/Mine Do', `/Theirs Do ${saying('SECRET text')}`], {
    resources,
    page: (n) =>
      n === 1 ? '/Annots [11 0 R 12 0 R] /B [<</P 5 0 R>>] /PieceInfo <</A (SECRET)>>' : '/Annots [13 0 R]',
    extra: [
      drawing('/In#6eer Do', `/Resources <<${resources}>>`),
      drawing(saying('SECRET drawing')),
      drawing('/Borrowed Do'),
      drawing(saying('public')),
      '<</Subtype /Link /Rect [0 0 0 0] /Dest [5 0 R /Fit]>>',
      '<</Subtype /Text /Rect [0 0 9 9] /Contents (a reply) /IRT 13 0 R>>',
      '<</Subtype /Text /Rect [0 0 9 9] /Contents (SECRET comment) /P 5 0 R>>',
    ],
  });
  const extract = await made('extract_pages', [file], { pages: '1' });
  expect(textOf(extract)).toEqual(['public']);
  expect(everythingIn(extract)).toContain('a reply');
  expect(everythingIn(extract)).not.toContain('SECRET');
});

test('a hidden layer stays hidden', async () => {
  const file = pagesPdf([`/OC /L BDC ${saying('hidden')} EMC`], {
    catalog: '/OCProperties <</OCGs [5 0 R] /D <</BaseState /OFF>>>>',
    resources: `${font} /Properties <</L 5 0 R>>`,
    extra: ['<</Type /OCG /Name (Draft)>>'],
  });
  expect(looksOf(await made('merge', [file, file]))).toEqual(looksOf(pagesPdf(['', ''])));
});

test('a stream whose length is a reference keeps every byte', async () => {
  const byReference = (data, id, entries = '') => `<<${entries} /Length ${id} 0 R>>\nstream\n${data}\nendstream`;
  const content = `${saying('upstream')} 90 0 0 90 0 0 cm /I Do`;
  const image = '/Subtype /Image /Width 2 /Height 1 /BitsPerComponent 8 /ColorSpace /DeviceGray';
  const file = pagesPdf([byReference(content, 6)], {
    resources: `${font} /XObject <</I 5 0 R>>`,
    extra: [byReference('\x80\r', 7, image), content.length, 2],
  });
  expect(looksOf(await made('extract_pages', [file], { pages: '1' }))).toEqual(looksOf(file));
});

test('compression repacks old filters and predictors, and never grows a file', async () => {
  const hex = (bytes) => `${Buffer.from(bytes).toString('hex')}>`;
  const rows = Buffer.from(Array.from({ length: 65 * 64 }, (_, index) => (index % 65 ? 3 : 1)));
  const file = pagesPdf([stream(hex(`${saying('hex')} 90 0 0 90 0 0 cm /I Do`), '/Filter /ASCIIHexDecode')], {
    resources: `${font} /XObject <</I 5 0 R>>`,
    extra: [
      stream(
        hex(deflateSync(rows, { level: 0 })),
        `/Subtype /Image /Width 64 /Height 64 /BitsPerComponent 8 /ColorSpace /DeviceGray
         /Filter [/ASCIIHexDecode /FlateDecode] /DecodeParms [null <</Predictor 15 /Columns 64>>]`,
      ),
    ],
  });
  const once = await made('compress', [file]);
  expect(looksOf(once)).toEqual(looksOf(file));
  expect(sizeOf(once)).toBeLessThan(sizeOf(file) / 5);
  const tiny = rewritten(pagesPdf(['']), '--object-streams=generate');
  expect(sizeOf(await made('compress', [tiny]))).toBeLessThanOrEqual(sizeOf(tiny));
});

test('compression keeps a PDF/A-1 file free of object streams', async () => {
  const file = pagesPdf([saying('archive').repeat(99)], {
    catalog: '/Metadata 5 0 R',
    extra: [stream('<pdfaid:part>1</pdfaid:part>', '/Type /Metadata /Subtype /XML')],
  });
  const compressed = await made('compress', [file]);
  expect(sizeOf(compressed)).toBeLessThan(sizeOf(file));
  expect(readFileSync(compressed, 'latin1')).not.toContain('ObjStm');
});

test('a form can be compressed or have its plain pages extracted, but not be merged', async () => {
  const form = pagesPdf([saying('form').repeat(99), saying('notes')], {
    catalog: '/AcroForm <</Fields [7 0 R]>>',
    page: (n) => (n === 1 ? '/Annots [7 0 R]' : ''),
    extra: ['<</Subtype /Widget /FT /Tx /T (name) /V (filled in) /Rect [0 0 90 20]>>'],
  });
  expect(await refusal('merge', [plain, form])).toBe('interactive_pdf');
  expect(described(await made('compress', [form])).acroform.fields[0].value).toBe('u:filled in');
  expect(everythingIn(await made('extract_pages', [form], { pages: '2' }))).not.toContain('filled in');
});

const edited = (from, to) => saved(readFileSync(plain, 'latin1').replace(from, to));

test.each([
  ['a password', 'encrypted_pdf', () => rewritten(plain, '--encrypt', 'a', 'b', '256', '--')],
  [
    'restrictions',
    'encrypted_pdf',
    () => rewritten(plain, '--object-streams=generate', '--encrypt', '', 'b', '256', '--'),
  ],
  [
    'a signature',
    'signed_pdf',
    () => pagesPdf([''], { extra: ['<</Type /Sig /ByteRange [0 1 2 3] /Contents <00>>>'] }),
  ],
  ['nothing in it', 'invalid_pdf', () => saved('')],
  ['only a header and an end', 'invalid_pdf', () => saved('%PDF-1.7\nhello\n%%EOF')],
  ['its end missing', 'invalid_pdf', () => saved(readFileSync(rewritten(plain, '--linearize')).subarray(0, -300))],
  ['a page that lost its content', 'invalid_pdf', () => edited('6 0 obj', 'x x xxx')],
  ['a corrupt stream', 'invalid_pdf', () => pagesPdf([stream('not deflated', '/Filter /FlateDecode')])],
  ['a page tree that loops', 'invalid_pdf', () => edited('/Kids [3 0 R', '/Kids [2 0 R')],
  ['10,001 pages', 'too_many_pages', () => pagesPdf(Array(10_001).fill(''))],
])('a file with %s is refused as %s', async (_name, reason, make) => {
  const file = make();
  expect(await Promise.all([refusal('compress', [file]), refusal('merge', [plain, file])])).toEqual([reason, reason]);
});

test('a bad selection is refused in its own words', async () => {
  expect(await refusal('extract_pages', [plain], { pages: '4' })).toBe('page_out_of_range');
  expect(await refusal('extract_pages', [plain], { pages: 'some' })).toBe('page_selection');
});

test('an existing file is never replaced', async () => {
  const output_folder = tempFolder();
  writeFileSync(join(output_folder, 'compressed.pdf'), 'mine');
  expect((await call('compress', { files: [plain], output_folder })).isError).toBe(true);
  expect(readFileSync(join(output_folder, 'compressed.pdf'), 'utf8')).toBe('mine');
});

test('takes a file of 50 MB and 1,000 pages, reporting progress', async () => {
  const file = scannedPdf(1000);
  expect(sizeOf(file)).toBeGreaterThan(50e6);
  const seen = [];
  const reversed = await made(
    'extract_pages',
    [file],
    { pages: 'end-1' },
    { onprogress: ({ progress }) => seen.push(progress) },
  );
  expect(textOf(reversed)).toEqual(Array.from({ length: 1000 }, (_, index) => String(1000 - index)));
  expect(seen.length).toBeGreaterThan(5);
  expect(seen).toEqual([...new Set(seen)].sort((a, b) => a - b));
  expect(sizeOf(await made('extract_pages', [file], { pages: '500' }))).toBeLessThan(52_000);
  expect(sizeOf(await made('compress', [file]))).toBeLessThan(sizeOf(file));
});
