import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fileGuestOf } from '../../src/features/links/test/inputs/file-guest.ts';
import { startService } from '../support/service.ts';
import { check, pagesPdf, rewritten, saved, saying, scannedPdf, textOf } from './pdf-files.ts';

const service = await startService();
const plain = pagesPdf(['one', 'two'].map(saying));

/** Shares a tool with no settings, then uploads and runs as its guest. */
async function runAsGuest(tool, paths, input = {}) {
  const guest = fileGuestOf((await service.share(`pdf/${tool}`, { localOnly: true })).localUrl);
  const files = await Promise.all(paths.map((path) => guest.upload('/files', 'scan.pdf', readFileSync(path))));
  const run = await guest.run({ files, ...input });
  async function download() {
    const link = run.result.content.find(({ type }) => type === 'resource_link');
    const reply = await guest.download(run, link);
    const file = saved(Buffer.from(await reply.arrayBuffer()));
    check(file);
    return file;
  }
  return { run, download };
}

test('two uploads of one name are merged in order', async () => {
  const { download } = await runAsGuest('merge', [pagesPdf([saying('cover')]), plain]);
  expect(textOf(await download())).toEqual(['cover', 'one', 'two']);
});

test('a file of 50 MB and 1,000 pages fits the default limits', async () => {
  const { download } = await runAsGuest('extract_pages', [scannedPdf(1000)], { pages: '1000, 1' });
  expect(textOf(await download())).toEqual(['1000', '1']);
});

test.each([
  ['encrypted_pdf', rewritten(plain, '--encrypt', 'word', 'word', '256', '--'), '1'],
  ['invalid_pdf', saved('%PDF-1.4\n%%EOF\n'), '1'],
  ['page_out_of_range', plain, '3'],
])('the guest is told %s, and no path', async (reason, file, pages) => {
  const { run } = await runAsGuest('extract_pages', [file], { pages });
  expect(run.error).toMatchObject({ code: 'tool_refused', reason });
  expect(JSON.stringify(run)).not.toContain(service.dataDir);
});
