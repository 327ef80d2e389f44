import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/service.ts';

const run = (command, ...args) => execFileSync(command, args, { encoding: 'latin1', maxBuffer: 1e9 });

export function saved(bytes) {
  const file = join(tempFolder(), 'saved.pdf');
  writeFileSync(file, bytes, 'latin1');
  return file;
}

export const stream = (data, entries = '') => `<<${entries} /Length ${data.length}>>\nstream\n${data}\nendstream`;

/** A PDF written out by hand. Objects are numbered from 1, and the first is the catalog. */
export function pdfOf(objects) {
  let text = '%PDF-1.4\n';
  const rows = objects.map((object, index) => {
    const row = `${String(text.length).padStart(10, '0')} 00000 n \n`;
    text += `${index + 1} 0 obj\n${object}\nendobj\n`;
    return row;
  });
  const size = objects.length + 1;
  const table = `xref\n0 ${size}\n0000000000 65535 f \n${rows.join('')}`;
  return saved(`${text}${table}trailer\n<</Size ${size} /Root 1 0 R>>\nstartxref\n${text.length}\n%%EOF\n`);
}

export const saying = (words) => `BT /F 20 Tf 20 100 Td (${words}) Tj ET`;
export const font = '/Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>';

/** One page for each content stream. Page n is object 2n + 1, and `extra` objects follow the last content. */
export function pagesPdf(contents, { catalog = '', resources = font, page = () => '', extra = [] } = {}) {
  const kids = contents.map((_, index) => `${3 + 2 * index} 0 R`).join(' ');
  return pdfOf([
    `<</Type /Catalog /Pages 2 0 R ${catalog}>>`,
    `<</Type /Pages /Kids [${kids}] /Count ${contents.length} /MediaBox [0 0 300 200] /Resources <<${resources}>>>>`,
    ...contents.flatMap((content, index) => [
      `<</Type /Page /Parent 2 0 R /Contents ${4 + 2 * index} 0 R ${page(index + 1)}>>`,
      content.startsWith('<<') ? content : stream(content),
    ]),
    ...extra,
  ]);
}

/** Each page has its number, and 50 kB of picture that cannot be compressed. */
export function scannedPdf(pages) {
  const numbers = Array.from({ length: pages }, (_, index) => index + 1);
  const image = '/Subtype /Image /Width 250 /Height 200 /BitsPerComponent 8 /ColorSpace /DeviceGray';
  return pagesPdf(
    numbers.map((n) => `${saying(n)} /I${n} Do`),
    {
      resources: `${font} /XObject <<${numbers.map((n) => `/I${n} ${2 * pages + 2 + n} 0 R`).join(' ')}>>`,
      extra: numbers.map(() => stream(randomBytes(50_000).toString('latin1'), image)),
    },
  );
}

export function rewritten(file, ...options) {
  const output = saved('');
  run('qpdf', ...options, file, output);
  return output;
}

/** Throws on any error or warning. */
export const check = (file) => run('qpdf', '--check', file);
export const described = (file) => JSON.parse(run('qpdf', '--json', file));
export const textOf = (file) =>
  run('pdftotext', file, '-')
    .split('\f')
    .slice(0, -1)
    .map((page) => page.trim());

/** Every object in the file as plain text, reachable or not. */
export const everythingIn = (file) =>
  readFileSync(rewritten(file, '--qdf', '--object-streams=disable', '--preserve-unreferenced'), 'latin1');

/** A hash of each page's pixels as poppler draws them. */
export function looksOf(file) {
  const images = tempFolder();
  run('pdftoppm', '-r', '50', file, join(images, 'page'));
  return readdirSync(images)
    .sort()
    .map((name) =>
      createHash('sha256')
        .update(readFileSync(join(images, name)))
        .digest('hex'),
    );
}
