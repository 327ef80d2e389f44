import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startService, tempFolder } from '../../../../test/support/service.ts';
import { connect } from '../../servers/test/helpers.ts';
import { fileGuestOf } from './inputs/file-guest.ts';

const notice = 'A file is left out, since it holds a secret.';
const cwd = tempFolder();
writeFileSync(join(cwd, '.env'), 'MAIL_PASSWORD=Vb9Tt0Rr5Zq41x7Lm2');
const service = await startService();
const command = [process.execPath, join(import.meta.dirname, 'converting-server.mjs')];
await connect(service, 'docs', { command }, { cwd, env: { SHOP_TOKEN: 'Hh3Kk8Pp1Ww6Yy4Nn7' } });

async function guestOf(tool, fixed = {}) {
  const rules = Object.entries(fixed).map(([name, value]) => [`/${name}`, { access: { kind: 'fixed', value } }]);
  const inputs = Object.fromEntries(rules);
  if (tool === 'save') inputs['/output_dir'] = { access: { kind: 'download', fileName: 'out' } };
  return fileGuestOf((await service.share(`docs/${tool}`, { localOnly: true, ratePerMinute: 0, inputs })).url);
}

const shownIn = ({ result }) => result.content.map(({ name, text }) => name ?? text);
const textOf = (docx) => execFileSync('pandoc', ['-f', 'docx', '-t', 'plain'], { input: docx, encoding: 'utf8' });
const keptCount = () => readdirSync(join(service.paths.stateDir, 'files/downloads')).length;
const saver = await guestOf('save', { api_key: 'Cc2Dd7Ff4Gg9Jj1Ss8', db_path: join(tempFolder(), 'shop.db') });
const embedder = await guestOf('embed', { api_key: 'Cc2Dd7Ff4Gg9Jj1Ss8' });
const leaks = [
  ['the .env that the server loads', '.. include:: .env'],
  ["the server's own credential", '$TOKEN'],
  ["the link's fixed credential", '$KEY'],
];

test('a docx without a credential is a download, even with a fixed path in it', async () => {
  const run = await saver.run({ words: 'Dear Ada' });
  expect(shownIn(run)).toEqual(['Saved', 'letter.docx', 'summary.txt']);
  const reply = await saver.download(run, run.result.content[1]);
  expect(textOf(Buffer.from(await reply.arrayBuffer()))).toMatch(/Dear Ada.*shop\.db/s);
});

test.each(leaks)('a docx that holds %s is not kept, and the file beside it is', async (_what, words) => {
  const before = keptCount();
  expect(shownIn(await saver.run({ words }))).toEqual(['Saved', 'summary.txt', notice]);
  expect(keptCount()).toBe(before + 1);
});

test.each(['$TOKEN', '$KEY'])('nor is a file that is named after %s', async (title) => {
  expect(shownIn(await saver.run({ words: 'Dear Ada', title }))).toEqual(['Saved', 'summary.txt', notice]);
});

test('nor one that holds a short fixed password', async () => {
  const guest = await guestOf('save', { api_key: 'hunter2' });
  expect(shownIn(await guest.run({ words: '$KEY' }))).toEqual(['Saved', 'summary.txt', notice]);
  expect(shownIn(await guest.run({ words: 'Dear Ada' }))).toContain('letter.docx');
});

test.each(leaks)('a docx in base64 that holds %s is left out of every part of a result', async (_what, words) => {
  const { result } = await embedder.run({ words });
  expect(result.content).toEqual(
    [notice, `[Letter](data:application/zip;base64,${notice})`, `{"file":"${notice}"}`].map((text) => ({
      type: 'text',
      text,
    })),
  );
  expect(result.structuredContent).toEqual({ file: notice, pages: 1 });
});

test('one that holds none arrives whole', async () => {
  const { content, structuredContent } = (await embedder.run({ words: 'Dear Ada' })).result;
  expect(textOf(Buffer.from(content[0].resource.blob, 'base64'))).toContain('Dear Ada');
  expect(structuredContent.file).toBe(content[0].resource.blob);
  expect(JSON.parse(content[2].text).file.replaceAll('\n', '')).toBe(structuredContent.file);
});
