import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { atFileEnd, guestOf, startService, tempFolder } from '../../../../test/support/service.ts';
import { copyHomes } from '../upkeep.ts';

function folderWith(files) {
  const folder = tempFolder();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

const listing = (folder) => readdirSync(folder, { recursive: true }).sort();

/** Counts its calls in a file whose name its code does not spell out, so that the file stays in its private home. */
const counter = `
  const file = require('path').join(process.env.HOME, ['coun', 'ted'].join(''));
  const fs = require('fs');
  const results = {
    initialize: () => ({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'c', version: '1' } }),
    'tools/list': () => ({ tools: [{ name: 'count', inputSchema: { type: 'object' } }] }),
    'tools/call': () => (fs.appendFileSync(file, 'I'), { content: [{ type: 'text', text: fs.readFileSync(file, 'utf8') }] }),
  };
  require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    const reply = results[method] ? { result: results[method]() } : { error: { code: -32601, message: 'No' } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  });`;

test("a confined server's state is there again after a restore", async () => {
  const env = { HOME: tempFolder() };
  const service = await startService({ env });
  await service.connect('counter', process.execPath, join(folderWith({ 'counter.cjs': counter }), 'counter.cjs'));
  const guest = guestOf((await service.share('counter/count', { localOnly: true })).url);
  expect((await guest.run({})).result.content[0].text).toBe('I');
  const dataDir = join(tempFolder(), 'copy');
  expect((await service.cli('backup', dataDir)).code).toBe(0);
  await service.stop();
  expect(listing(env.HOME)).not.toContain('counted');

  const restored = await startService({ dataDir, env });
  await restored.cli('resume', '--all');
  await restored.owner('GET', '/servers/counter?wait=20');
  const again = await guestOf(`${restored.origins.local}/s#${guest.token}`).run({});
  expect(again.result.content[0].text).toBe('II');
});

test('only plain files and folders are copied, with their times, and no caches', async () => {
  const outside = folderWith({ 'diary.txt': 'private' });
  const homes = folderWith({ 'a/notes': 'kept', 'a/empty': '', 'a/.cache/big': '', 'a/.npm/big': '' });
  symlinkSync(outside, join(homes, 'a/folder-link'));
  symlinkSync(join(outside, 'diary.txt'), join(homes, 'a/file-link'));
  execFileSync('mkfifo', [join(homes, 'a/pipe')]);
  utimesSync(join(homes, 'a/notes'), 1000, 1000);
  const oddName = (folder) => Buffer.from(`${folder}/a/caf\xe9`, 'latin1');
  writeFileSync(oddName(homes), 'odd');
  const copy = join(tempFolder(), 'homes');
  await copyHomes(homes, copy);
  expect(listing(copy)).toEqual(['a', 'a/caf\ufffd', 'a/empty', 'a/notes']);
  expect([join(copy, 'a/notes'), oddName(copy)].map((file) => readFileSync(file, 'utf8'))).toEqual(['kept', 'odd']);
  expect(statSync(join(copy, 'a/notes'))).toMatchObject({ mtimeMs: 1_000_000, mode: 0o100600 });
});

test('a folder that turns into a symlink during the copy is never followed', async () => {
  const names = ['1', '2', '3', '4', '5'];
  const outside = folderWith(Object.fromEntries(names.map((name) => [name, 'private'])));
  const homes = folderWith(Object.fromEntries(names.map((name) => [`folder/${name}`, 'own'])));
  symlinkSync(outside, join(homes, 'link'));
  const swap = `console.log(); for (;;) for (const name of ['folder', 'link']) {
    fs.renameSync(name, 'state'); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1); fs.renameSync('state', name) }`;
  const swapper = spawn(process.execPath, ['-e', swap], { cwd: homes });
  atFileEnd(() => swapper.kill());
  await once(swapper.stdout, 'data');
  const [copies, texts] = [tempFolder(), new Set()];
  for (let round = 0; round < 100 || texts.size === 0; round++) {
    const copy = join(copies, `${round}`);
    await copyHomes(homes, copy);
    for (const path of listing(copy).filter((each) => each.includes('/')))
      texts.add(readFileSync(join(copy, path), 'utf8'));
  }
  expect([...texts]).toEqual(['own']);
});
