import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { check, pagesPdf, saved, saying, textOf } from '../../../../../test/packs/pdf-files.ts';
import { realServer, startService, tempFolder } from '../../../../../test/support/service.ts';
import { uploadKeyword } from '../../../../platform/contract/tool-data.ts';
import { sandboxesIn } from '../../../servers/confine/folders.ts';
import { inputLimits } from '../../contract/limits.ts';
import { fileGuestOf, fileServer } from './file-guest.ts';

const SECRET = 'for the owner alone';
const upload = { access: { kind: 'upload' } };
const download = (fileName) => ({ access: { kind: 'download', fileName } });
const atField = (pointer, keyword) => ({ details: { fields: [{ pointer, keyword }] } });
const home = tempFolder();
const shared = join(home, 'shared');
let service: Awaited<ReturnType<typeof startService>>;

const kept = (kind) => readdirSync(join(service.paths.stateDir, 'files', kind));
const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder) : []);
/** During its turn, a run's folder lies with the confined process. */
const runFolders = () => [
  ...kept('runs'),
  ...namesIn(sandboxesIn(service.paths)).flatMap((id) => namesIn(join(sandboxesIn(service.paths), id, 'runs'))),
];
const fileLinksOf = (run) => run.result.content.filter(({ uri }) => uri?.startsWith('sharelet-file:'));

async function lend(toolId, inputs = {}, settings = {}) {
  const link = await service.share(toolId, { localOnly: true, ratePerMinute: 0, inputs, ...settings });
  return { ...fileGuestOf(link.url), id: link.id, close: () => service.cli('close', link.id) };
}

beforeAll(async () => {
  mkdirSync(join(shared, 'menus'), { recursive: true });
  writeFileSync(join(home, 'notes.txt'), SECRET);
  writeFileSync(join(shared, 'menus/monday.txt'), 'soup');
  symlinkSync(home, join(shared, 'way-out'));
  service = await startService({ dataDir: join(home, 'data') });
  await service.connect('fs', ...realServer('filesystem'), home);
  await service.connect('files', ...fileServer, join(home, 'notes.txt'));
  // Only without confinement can a tool put a hard link to the owner's file among its outputs.
  await service.cli('connect', '--name', 'loose', '--unconfined', '--', ...fileServer, join(home, 'notes.txt'));
});

describe('the filesystem server', () => {
  test('cannot be shared until the owner decides on its path', async () => {
    const { code, stdout, stderr } = await service.cli('share', 'fs/read_text_file', '--local');
    expect(code).not.toBe(0);
    expect(stdout + stderr).toContain('/path names a path on this computer');
  });

  test('reads within a folder and nowhere else, and a refusal costs no run', async () => {
    const guest = await lend('fs/read_text_file', { '/path': { access: { kind: 'folder', path: shared } } });
    expect((await guest.run({ path: 'menus/monday.txt' })).result.content[0].text).toBe('soup');
    for (const path of ['../notes.txt', 'menus/../../notes.txt', 'way-out/notes.txt']) {
      await expect(guest.run({ path })).rejects.toMatchObject(atField('/path', 'folder'));
    }
    const link = await guest.api('GET', '/link');
    expect(link.runsLeft).toBe(19);
    expect(JSON.stringify(link)).not.toContain(home);
    expect(JSON.stringify(await guest.run({ path: join(home, 'notes.txt') }))).not.toContain(SECRET);
  });

  test('gives paths in a result as the guest would write them', async () => {
    const guest = await lend('fs/search_files', { '/path': { access: { kind: 'folder', path: shared } } });
    const run = await guest.run({ path: 'menus', pattern: '*.txt' });
    expect(run.result.content[0].text).toBe('menus/monday.txt');
  });

  test("keeps Sharelet's own keys out of a folder that holds them", async () => {
    const guest = await lend('fs/read_text_file', { '/path': { access: { kind: 'folder', path: home } } });
    await expect(guest.run({ path: 'data/service/signing.key' })).rejects.toMatchObject(atField('/path', 'folder'));
  });

  test('names a folder that is not there', async () => {
    const inputs = { '/path': { access: { kind: 'folder', path: join(home, 'typo') } } };
    await expect(lend('fs/read_text_file', inputs)).rejects.toThrow(/typo, which is not a folder/);
  });

  test("reads uploads in the guest's order, each of which serves one run of one link", async () => {
    const [guest, other] = [
      await lend('fs/read_multiple_files', { '/paths': upload }),
      await lend('files/checksum', { '/path': upload }),
    ];
    const first = await guest.upload('/paths', '../отчёт.txt', 'one');
    const second = await guest.upload('/paths/1', 'отчёт.txt', 'two');
    await expect(other.run({ path: first })).rejects.toMatchObject(atField('/path', 'upload'));
    await expect(guest.run({ paths: [first, join(home, 'notes.txt')] })).rejects.toMatchObject(
      atField('/paths/1', 'upload'),
    );

    const run = await guest.run({ paths: [second, first] });
    expect(run.result.content[0].text).toMatch(/^отчёт.txt:\ntwo\s+---\sотчёт.txt:\none/);
    expect([...kept('uploads'), ...runFolders()]).toEqual([]);
    await expect(guest.run({ paths: [first] })).rejects.toMatchObject(atField('/paths/0', 'upload'));
  });
});

describe('the PDF workshop', () => {
  const pdf = (words) => readFileSync(pagesPdf([saying(words)]));

  test('takes uploads and gives a download with no rule at all', async () => {
    const { tool } = await service.owner('POST', '/links/preview', { toolId: 'pdf/merge' });
    expect(tool.sensitiveInputs).toEqual([]);
    const guest = await lend('pdf/merge');
    const { schema } = await guest.api('GET', '/link');
    expect(Object.keys(schema.properties)).toEqual(['files']);
    expect(schema.properties.files.items[uploadKeyword].maxBytes).toBe(inputLimits.fileBytes);

    await expect(guest.upload('/files', 'a.pdf', 'plain text')).rejects.toMatchObject(atField('/files', 'accept'));
    const files = [
      await guest.upload('/files', 'scan', pdf('first')),
      await guest.upload('/files', 'B.PDF', pdf('second')),
    ];
    const run = await guest.run({ files });
    expect(fileLinksOf(run)).toMatchObject([{ name: 'merged.pdf', mimeType: 'application/pdf' }]);
    const merged = saved(Buffer.from(await (await guest.download(run, fileLinksOf(run)[0])).arrayBuffer()));
    check(merged);
    expect(textOf(merged)).toEqual(['first', 'second']);
    await guest.close();
  });

  test('removes the uploads of a run that fails', async () => {
    const guest = await lend('pdf/extract_pages');
    const run = await guest.run({ files: [await guest.upload('/files', 'a.pdf', pdf('only'))], pages: '7' });
    expect(run.error.code).toBe('tool_refused');
    expect([...kept('uploads'), ...runFolders()]).toEqual([]);
  });
});

describe('any tool', () => {
  const shouting = { '/input_path': upload, '/output_path': download('loud.txt') };

  test('gives a download for its own link alone, until that closes', async () => {
    const [guest, other] = [await lend('files/shout', shouting), await lend('files/shout', shouting)];
    const run = await guest.run({ input_path: await guest.upload('/input_path', 'quiet.txt', 'hello') });
    expect(run.result.content[0].text).toBe('Wrote loud.txt from quiet.txt');
    expect(run.result.structuredContent).toEqual({ 'loud.txt': 'written' });
    const [file] = fileLinksOf(run);
    const response = await guest.download(run, file);
    expect(response.headers.get('content-disposition')).toMatch(/^attachment; filename="?loud.txt/);
    expect(await response.text()).toBe('HELLO');
    expect((await other.download(run, file)).status).toBe(404);

    await guest.upload('/input_path', 'unused.txt', 'x');
    await guest.close();
    expect((await guest.download(run, file)).status).toBe(410);
    expect([...kept('uploads'), ...kept('downloads')]).toEqual([]);
  });

  test.each(['files', 'loose'])(
    'never opens a path or a link from %s, or a file that a guest names',
    async (server) => {
      const guest = await lend(`${server}/unpack`, { '/output_dir': download('output') });
      const run = await guest.run({});
      expect(fileLinksOf(run).map(({ name }) => name)).toEqual(['pages-2.html', 'pages-10.html']);
      expect(JSON.stringify(run)).not.toContain(home);
      const names = ['notes.txt', 'soft.txt', join(home, 'notes.txt'), '../../../../notes.txt'].map(encodeURIComponent);
      for (const name of names) {
        expect((await guest.download(run, { uri: name })).status).toBe(404);
        for (const base of [dirname(dirname(guest.base)), new URL(guest.base).origin]) {
          expect(await (await fetch(`${base}/${name}`)).text()).not.toContain(SECRET);
        }
      }
      await guest.close();
    },
  );

  test('gets base64 and data URIs from uploads', async () => {
    const guest = await lend('files/inline');
    const [picture, icon] = [
      await guest.upload('/picture', 'a.bin', 'abc'),
      await guest.upload('/icon', 'i.png', 'xyz'),
    ];
    const run = await guest.run({ picture, icon });
    expect(JSON.parse(run.result.content[0].text)).toEqual({ picture: 'YWJj', icon: 'data:image/png;base64,eHl6' });
  });

  test('takes a file of the full size, or an empty one, and refuses a byte more', async () => {
    const guest = await lend('files/checksum', { '/path': upload });
    const tooMany = randomBytes(inputLimits.fileBytes + 1);
    for (const bytes of [tooMany.subarray(1), Buffer.alloc(0)]) {
      const run = await guest.run({ path: await guest.upload('/path', 'a.bin', bytes) });
      expect(run.result.content[0].text).toBe(createHash('sha256').update(bytes).digest('hex'));
    }
    // With and without a declared length.
    for (const body of [tooMany, new Blob([tooMany]).stream()]) {
      await expect(guest.upload('/path', 'a.bin', body)).rejects.toMatchObject({
        code: 'too_large',
        ...atField('/path', 'maxBytes'),
      });
    }
    expect(kept('uploads')).toEqual([]);
  });

  test('refuses a file for an input that takes none, and lets a guest take one back', async () => {
    const guest = await lend('files/shout', shouting);
    await expect(guest.upload('/output_path', 'a.txt', 'x')).rejects.toMatchObject(atField('/output_path', 'upload'));
    await guest.api('DELETE', `/uploads/${await guest.upload('/input_path', 'a.txt', 'x')}`);
    expect(kept('uploads')).toEqual([]);
  });

  test('gives back the upload of a run that never reached the tool', async () => {
    const guest = await lend('files/hang', { '/path': upload }, { parallel: 1 });
    async function sent(path) {
      const run = await guest.start({ path });
      await expect.poll(() => guest.api('GET', `/runs/${run.id}`)).toMatchObject({ state: 'running' });
      return run;
    }
    const running = await sent(await guest.upload('/path', 'a.txt', 'a'));
    const path = await guest.upload('/path', 'b.txt', 'b');
    const cancel = async ({ id }) => guest.finish(await guest.api('POST', `/runs/${id}/cancel`, {}));
    expect(await cancel(await guest.start({ path }))).toMatchObject({ refunded: true });
    await cancel(running);
    await cancel(await sent(path));
    expect([...kept('uploads'), ...runFolders()]).toEqual([]);
  });

  test('after a crash, keeps downloads and nothing else', async () => {
    const [guest, hung] = [await lend('files/shout', shouting), await lend('files/hang', { '/path': upload })];
    const run = await guest.run({ input_path: await guest.upload('/input_path', 'a.txt', 'kept') });
    await hung.start({ path: await hung.upload('/path', 'a.txt', 'claimed') });
    await hung.upload('/path', 'b.txt', 'unclaimed');
    await expect.poll(() => runFolders().length).toBe(1);
    writeFileSync(join(service.paths.stateDir, 'files/downloads/unrecorded'), 'x');

    service = await service.restart('SIGKILL');
    expect([...kept('uploads'), ...runFolders()]).toEqual([]);
    expect(kept('downloads')).toHaveLength(1);
    const { url } = (await service.cli('links')).json.find(({ id }) => id === guest.id);
    expect(await (await fileGuestOf(url).download(run, fileLinksOf(run)[0])).text()).toBe('KEPT');
  });
});
