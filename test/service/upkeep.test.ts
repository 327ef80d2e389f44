import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { launchdEntry } from '../../src/programs/cli/upkeep/login-entries.ts';
import { hasFeatures } from '../support/features.ts';
import { guestOf, root, runCli, startService, tempFolder } from '../support/service.ts';

const doctor = (dataDir, env) => runCli(['--json', '--data-dir', dataDir, 'doctor'], { env });
const problemsOf = async (...args) => (await doctor(...args)).json.findings.map(({ problem }) => problem).join('\n');

test('a backup taken under load is whole, secrets included, private and paused', async () => {
  const service = await startService();
  const link = await service.share('text/text_cleanup', { localOnly: true, runsLimit: 9000, ratePerMinute: 0 });
  const first = await guestOf(link.url).run({ text: 'kept' });
  if (hasFeatures('secrets')) await service.owner('PUT', '/secrets/KEPT', { value: 'a value worth keeping' });
  const folder = join(tempFolder(), 'copy');
  let isDone = false;
  const backup = service.cli('backup', folder).finally(() => {
    isDone = true;
  });
  while (!isDone) await guestOf(link.url).run({ text: 'more' });
  expect((await backup).json).toEqual({ folder });
  expect(readdirSync(folder)).toEqual(['service']);
  expect(statSync(join(folder, 'service')).mode & 0o777).toBe(0o700);
  expect((await service.owner('GET', '/pause')).paused).toBe(false);
  expect((await service.cli('backup', folder)).stderr).toContain('is not empty');
  await service.stop();

  const restored = await startService({ dataDir: folder });
  if (hasFeatures('secrets')) expect(await restored.owner('GET', '/secrets')).toMatchObject([{ name: 'KEPT' }]);
  const guest = guestOf(`${restored.origins.local}/s#${guestOf(link.url).token}`);
  await expect(guest.run({ text: 'a' })).rejects.toMatchObject({ code: 'paused' });
  await restored.cli('resume', '--all');
  expect(await guest.api('GET', `/runs/${first.id}`)).toEqual(first);
  expect((await guest.run({ text: 'a' })).state).toBe('succeeded');
});

test('doctor names what is wrong with a running service', async () => {
  const service = await startService();
  expect(await service.cli('doctor')).toMatchObject({ code: 0, json: { running: true, findings: [] } });
  await guestOf((await service.share('text/text_cleanup', { localOnly: true })).url).run({ text: 'a' });
  await service.cli('ceiling', 'execution', '1');
  await service.cli('connect', '--name', 'broken', '--', process.execPath, '-e', 'process.exit(3)');
  await service.cli('pause', '--all');
  const { code, json } = await service.cli('doctor');
  expect(code).toBe(1);
  expect(json.findings.map(({ remedy }) => /"sharelet (.*)"/.exec(remedy)[1])).toEqual([
    'servers log broken',
    'ceiling execution NUMBER',
    'resume --all',
  ]);
});

test('doctor names what is wrong with a data folder, and starts nothing', async () => {
  const empty = tempFolder();
  expect((await doctor(empty)).json).toEqual({ running: false, findings: [] });
  expect(readdirSync(empty)).toEqual([]);

  const { dataDir, paths, stop, share } = await startService();
  await share('text/text_cleanup', { localOnly: true });
  await stop();
  chmodSync(paths.stateDir, 0o755);
  rmSync(paths.signingKey);
  writeFileSync(join(paths.stateDir, 'vault.sealed'), '{}');
  expect(await problemsOf(dataDir)).toMatch(/Other accounts can open.*signing.key is missing.*secrets cannot be read/s);
  new Database(paths.database).exec('PRAGMA user_version = 99').close();
  expect(await problemsOf(dataDir)).toContain('written by a newer Sharelet');
  writeFileSync(paths.database, 'not a database, but long enough to be read as a header');
  expect(await problemsOf(dataDir)).toContain('cannot be read');
});

test('autostart writes a unit that systemd accepts, and removes it', async () => {
  const home = tempFolder();
  const dataDir = join(home, 'a "b" $HOME 100%');
  const env = { HOME: home, XDG_CONFIG_HOME: join(home, '.config'), XDG_RUNTIME_DIR: home };
  const autostart = async (...words) =>
    (await runCli(['--json', '--data-dir', dataDir, 'autostart', ...words], { env })).json;
  expect((await autostart()).on).toBe(false);
  const { on, file } = await autostart('on');
  expect(on).toBe(true);
  const parsed = execFileSync('systemd-analyze', ['--user', 'verify', file], {
    env: { ...process.env, ...env, SYSTEMD_LOG_LEVEL: 'debug' },
    stdio: 'pipe',
    encoding: 'utf8',
  });
  expect(parsed).toContain(String.raw`start --no-open --data-dir "${home}/a \"b\" \$HOME 100%"`);

  writeFileSync(file, readFileSync(file, 'utf8').replace(root, '/moved'));
  expect(await problemsOf(dataDir, env)).toContain('another copy of Sharelet');
  expect((await autostart()).stale).toBe(true);
  expect((await autostart('off')).on).toBe(false);
  expect(existsSync(file)).toBe(false);
});

test("a launch agent's words stay text", () => {
  const words = ['/bin/node', 'a & <b> "c"'];
  const { text } = launchdEntry({ name: 'sharelet', words, path: '/bin' }, '/');
  const read = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
  expect(JSON.parse(execFileSync('python3', ['-c', read], { input: text })).ProgramArguments).toEqual(words);
});
