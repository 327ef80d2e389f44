import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { readMessages } from '../../packs/pdf/channel.ts';
import { familyOf } from '../support/processes.ts';
import { root, tempFolder } from '../support/service.ts';
import { connectTo } from './client.ts';
import { pagesPdf, saying, stream } from './pdf-files.ts';

const pdf = readFileSync(pagesPdf([stream(saying('Hello'))]));

/** Compresses a PDF that arrives through a pipe, and meanwhile gives `look` the job's folder in /proc. */
async function duringJob(server, look) {
  const [file, output_folder] = [join(tempFolder(), 'slow.pdf'), tempFolder()];
  execFileSync('mkfifo', [file]);
  writeFileSync(join(dirname(file), 'neighbour.txt'), '');
  const result = server.call('compress', { files: [file], output_folder });
  const pipe = await open(file, 'w');
  try {
    const { pid } = familyOf(server.pid).findLast(({ command }) => command.endsWith('pdf-guard.js'));
    look(`/proc/${pid}`, file, output_folder);
  } finally {
    await pipe.writeFile(pdf).finally(() => pipe.close());
  }
  expect((await result).structuredContent).toMatchObject({ pages: 1 });
  expect(execFileSync('pdftotext', [join(output_folder, 'compressed.pdf'), '-'], { encoding: 'utf8' })).toContain(
    'Hello',
  );
}

const isApart = (proc, kind) => readlinkSync(`${proc}/ns/${kind}`) !== readlinkSync(`/proc/self/ns/${kind}`);

test('a job sees its own input alone, has no network and can write nowhere', async () => {
  await duringJob(await connectTo('packs/pdf', { env: { MAIL_PASSWORD: 'secret' } }), (proc, file, outputs) => {
    expect(['mnt', 'net', 'pid', 'user'].filter((kind) => !isApart(proc, kind))).toEqual([]);
    expect(readdirSync(`${proc}/root${dirname(file)}`)).toEqual(['slow.pdf']);
    expect(readdirSync(`${proc}/root${root}`)).toEqual(['dist', 'package.json']);
    expect([outputs, '/etc/passwd', '/bin/sh'].filter((path) => existsSync(`${proc}/root${path}`))).toEqual([]);
    expect(readFileSync(`${proc}/net/route`, 'utf8').trim().split('\n').slice(1)).toEqual([]);
    const mounts = readFileSync(`${proc}/mountinfo`, 'utf8').trim().split('\n');
    const writable = mounts.map((line) => line.split(' ')).filter((fields) => fields[5].startsWith('rw'));
    expect(writable.map((fields) => fields[4])).toEqual(['/proc']);
    expect(readFileSync(`${proc}/environ`, 'utf8')).not.toContain('MAIL_PASSWORD');
    expect(readFileSync(`${proc}/status`, 'utf8')).toMatch(/CapEff:\s0+\n.*Seccomp:\s2/s);
  });
});

function copyOfNode(home) {
  const node = join(home, '.nvm/bin/node');
  cpSync(process.execPath, node);
  // A Node that is not one file finds its libraries beside its folder.
  symlinkSync(join(process.execPath, '../../lib'), join(home, '.nvm/lib'));
  return node;
}

test.each([
  ['nvm', copyOfNode],
  ['conda', () => realpathSync(join(root, '.cache/node22/bin/node'))],
])("it is confined under %s's Node, with Sharelet in the home folder", async (_name, install) => {
  const home = tempFolder();
  const installed = join(home, 'apps/sharelet');
  for (const name of ['dist', 'package.json']) cpSync(join(root, name), join(installed, name), { recursive: true });
  writeFileSync(join(home, 'diary.txt'), '');
  const server = await connectTo('packs/pdf', { env: { HOME: home }, node: install(home), from: installed });
  await duringJob(server, (proc) => {
    expect(isApart(proc, 'net')).toBe(true);
    expect(readdirSync(`${proc}/root${home}`).filter((name) => name !== '.nvm')).toEqual(['apps']);
  });
});

test('without bubblewrap, a job still runs', async () => {
  const server = await connectTo('packs/pdf', { env: { PATH: tempFolder() } });
  await duringJob(server, (proc) => expect(isApart(proc, 'mnt')).toBe(false));
});

test('an input may be a symbolic link, and may be given twice', async () => {
  const link = join(tempFolder(), 'link.pdf');
  symlinkSync(pagesPdf([stream(saying('Hello'))]), link);
  const result = await (await connectTo('packs/pdf')).call('merge', {
    files: [link, link],
    output_folder: tempFolder(),
  });
  expect(result.structuredContent).toEqual({ pages: 2 });
});

async function messagesIn(...chunks) {
  return Readable.from(readMessages(Readable.from(chunks.map((chunk) => Buffer.from(chunk))), 10)).toArray();
}

test('messages are read wherever they are cut, and nothing else is believed', async () => {
  expect(await messagesIn(...'{"fraction":0.5}\n{"pages":1,"length":3}\na\nb')).toEqual([
    { fraction: 0.5 },
    { outcome: { pages: 1, bytes: Buffer.from('a\nb') } },
  ]);
  expect(await messagesIn('{"pages":1,"length":3}\nab')).toEqual([]);
  for (const text of ['{"pages":1,"length":11}\n', '{"problem":"toString"}\n', 'x'.repeat(2 ** 21)]) {
    await expect(messagesIn(text)).rejects.toThrow('The job sent');
  }
});
