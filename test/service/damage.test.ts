import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { atFileEnd, guestOf, runCli, startService, tempFolder } from '../support/service.ts';
import { isRunning } from '../support/stand-ins/program.ts';

const start = (dataDir) => runCli(['--data-dir', dataDir, 'start', '--no-open', '--port', '0', '--guest-port', '0']);
const shareText = (service) => service.share('text/text_cleanup', { localOnly: true });
const contentsOf = (folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => [name, readFileSync(join(folder, name), 'base64')]);
const withoutTables = (file) => {
  rmSync(file);
  new Database(file).exec('VACUUM').close();
};

const used = await startService();
const link = await shareText(used);
await used.stop();

test.each([
  ['signingKey', 'is missing', (file) => rmSync(file)],
  ['signingKey', 'is damaged', (file) => writeFileSync(file, '')],
  ['signingKey', 'is damaged', (file) => writeFileSync(file, readFileSync(file).subarray(0, 20))],
  ['database', 'is missing', (file) => rmSync(file)],
  ['database', 'is empty', (file) => writeFileSync(file, '')],
  ['database', 'has lost its tables', withoutTables],
  ['database', 'cannot be read', (file) => writeFileSync(file, 'not a database'.repeat(100))],
  ['lock', 'is damaged', (file) => writeFileSync(file, 'not a database'.repeat(100))],
])('with a %s that %s, the service names it and writes nothing', async (name, words, damage) => {
  const { dataDir, paths } = used;
  const whole = readFileSync(paths[name]);
  damage(paths[name]);
  const before = contentsOf(paths.stateDir);
  try {
    expect(await start(dataDir)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`${basename(paths[name])} ${words}`),
    });
    if (name !== 'lock') expect((await used.cli('doctor')).json.findings[0].problem).toContain(words);
    expect(contentsOf(paths.stateDir)).toEqual(before);
  } finally {
    writeFileSync(paths[name], whole);
  }
});

test('links work again once the key is back, even if an editor has saved it', async () => {
  writeFileSync(used.paths.signingKey, `${readFileSync(used.paths.signingKey)}\r\n`);
  const { origins } = await startService({ dataDir: used.dataDir });
  expect((await guestOf(`${origins.local}/s#${guestOf(link.url).token}`).run({ text: 'a' })).state).toBe('succeeded');
});

test('a first start that was cut short before its key was written is no damage', async () => {
  const { dataDir, paths, stop } = await startService();
  await stop();
  rmSync(paths.signingKey);
  expect((await guestOf((await shareText(await startService({ dataDir }))).url).run({ text: 'a' })).state).toBe(
    'succeeded',
  );
});

test.each([
  ['deleted', (folder) => rmSync(folder, { recursive: true })],
  ['moved', (folder) => renameSync(folder, join(tempFolder(), 'moved'))],
])('a service whose folder is %s stops', async (_how, remove) => {
  const service = await startService();
  const guest = guestOf((await shareText(service)).url);
  remove(service.dataDir);
  await expect.poll(() => isRunning(service.pid)).toBe(false);
  await expect(guest.api('GET', '/link')).rejects.toThrow('fetch failed');
});

test('a frozen service is not said to be stopped, and stop ends it', async () => {
  const service = await startService();
  process.kill(service.pid, 'SIGSTOP');
  atFileEnd(() => service.stop('SIGKILL'));
  expect(await service.cli('status')).toMatchObject({ code: 1, stderr: expect.stringContaining('does not answer') });
  expect((await service.cli('stop')).json).toEqual({ stopped: true });
  await expect.poll(() => isRunning(service.pid)).toBe(false);
  expect((await service.cli('stop')).json).toEqual({ stopped: false });
});
