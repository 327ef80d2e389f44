import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import sqlite from 'better-sqlite3/package.json' with { type: 'json' };
import { beforeAll, expect, test, vi } from 'vitest';
import { pathsIn } from '../../src/platform/system/paths.ts';
import { atFileEnd, guestOf, offlineEnv, root, tempFolder } from '../support/service.ts';

vi.setConfig({ testTimeout: 300_000 });

const ADDON = 'build/Release/better_sqlite3.node';
const checkout = tempFolder();
const prebuilds = tempFolder();
const env = offlineEnv({ npm_config_better_sqlite3_local_prebuilds: prebuilds, npm_config_prefer_offline: 'true' });

async function run(cwd, program, ...args) {
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

beforeAll(async () => {
  // The install script of better-sqlite3 runs for real, but finds this checkout's addon instead of compiling one.
  const name = `better-sqlite3-v${sqlite.version}-node-v${process.versions.modules}-${process.platform}-${process.arch}`;
  await run(join(root, 'node_modules/better-sqlite3'), 'tar', 'czf', join(prebuilds, `${name}.tar.gz`), ADDON);

  const listed = await run(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of listed.split('\0').filter((file) => file && existsSync(join(root, file)))) {
    cpSync(join(root, file), join(checkout, file));
  }
  await run(checkout, 'git', 'init');
  await run(checkout, 'git', 'add', '.');
  const settings = ['user.name=test', 'user.email=test@localhost', 'commit.gpgsign=false'];
  await run(checkout, 'git', ...settings.flatMap((setting) => ['-c', setting]), 'commit', '-m', 'Copy');
});

/** Starts a service in a process group of its own, as a terminal would, and has a guest use a tool. */
async function startAndUse(cwd, [program, ...args], cli) {
  const dataDir = tempFolder();
  const flags = ['--no-open', '--json', '--port', '0', '--guest-port', '0', '--data-dir', dataDir];
  const child = spawn(program, [...args, ...flags], { cwd, env, detached: true });
  const closed = once(child, 'close');
  const service = { child, closed, said: '', isRecorded: () => existsSync(pathsIn(dataDir).serviceRecord) };
  child.stderr.on('data', (text) => {
    service.said += text;
  });
  const sharelet = (...words) => run(cwd, cli, '--json', '--data-dir', dataDir, ...words).then(JSON.parse);
  atFileEnd(async () => {
    if (!child.stdout.closed) process.kill(-child.pid);
    await closed;
  });

  const [line] = await Promise.race([once(createInterface({ input: child.stdout }), 'line'), closed]);
  expect(line, service.said).toMatch(/^{"console":/);
  const { url } = await sharelet('share', 'text/text_cleanup', '--local');
  const { result } = await guestOf(url).run({ text: '  tidy   me ' });
  expect(result.structuredContent.text).toBe('tidy me');
  expect(await (await fetch(url)).text()).toContain('<script');
  return service;
}

/** Returns what the bootstrap said. */
async function npmStart(stop, ...npmFlags) {
  const service = await startAndUse(checkout, ['npm', 'start', '--silent', ...npmFlags, '--'], 'dist/cli.js');
  expect(service.isRecorded()).toBe(true);
  stop(service.child);
  await service.closed;
  expect(service.isRecorded()).toBe(false);
  return service.said;
}

async function installAndUse(...source) {
  const prefix = tempFolder();
  await run(prefix, 'npm', 'install', '--global', '--prefix', prefix, '--allow-scripts=better-sqlite3', ...source);
  const cli = join(prefix, 'bin/sharelet');
  await startAndUse(prefix, [cli, 'start'], cli);
}

test('npm start sets up a fresh clone, redoes only what is stale, and stops cleanly', async () => {
  const ctrlC = (child) => process.kill(-child.pid, 'SIGINT');
  expect(await npmStart(ctrlC)).toMatch(/Installing packages.*Setting up SQLite.*Building/s);
  expect(await run(checkout, 'git', 'status', '--short')).toBe('');
  expect(await npmStart((child) => child.kill('SIGTERM'))).toBe('');

  appendFileSync(join(checkout, 'src/programs/cli/main.ts'), '// Changed.\n');
  writeFileSync(join(checkout, 'node_modules/better-sqlite3', ADDON), 'built for another Node');
  expect(await npmStart(ctrlC, '--script-shell=bash')).toMatch(/^Setting up SQLite.*Building/s);
});

test('the packed tarball installs and shares a tool', async () => {
  const folder = tempFolder();
  await run(checkout, 'npm', 'pack', '--pack-destination', folder);
  await installAndUse(join(folder, readdirSync(folder)[0]));
});

test('a git URL installs and shares a tool', async () => {
  await installAndUse('--install-links', `git+file://${checkout}`);
});

test('a global install from git names the flag that it needs', async () => {
  await expect(installAndUse(`git+file://${checkout}`)).rejects.toThrow('add "--install-links"');
});
