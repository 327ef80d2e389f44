import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { atFileEnd } from '../../../../test/support/service.ts';
import { snapshot } from './operations.ts';
import { openStage, otherGroup } from './stage.ts';

const stage = await openStage({
  before: `mkdir -p .ssh .hermes/skills other && echo marker | tee .ssh/id .hermes/.env .npmrc > private.txt
    echo skill > .hermes/skills/one; echo mine > other/file`,
  env: () => ({ PROVIDER_API_KEY: 'marker' }),
});
const { home } = stage;

let reached = 0;
async function listen(...address) {
  const server = createServer((request, response) => {
    reached++;
    request.pipe(response.setHeader('x-path', request.url));
  });
  await new Promise((resolve) => server.listen(...address, resolve));
  atFileEnd(() => server.close().closeAllConnections());
  return server.address();
}
const { port } = await listen(0, '127.0.0.1');
const socket = await listen(join(home, 'other/live.sock'));
chmodSync(socket, 0o777);

const bwrap = which.sync('bwrap');
/** As before version 0.11. */
const withoutOverlays = `case "$*" in *--overlay-src*) echo 'bwrap: Unknown option --overlay-src' >&2; exit 1;; esac; exec ${bwrap} "$@"`;

async function startedWith(bubblewrap, start) {
  stage.program('bwrap', bubblewrap);
  return start().finally(() => rmSync(join(home, 'bin/bwrap')));
}

describe.each([
  ['an overlay', 'overlay', undefined, () => stage.dryRun('echo 1 > file')],
  ['a copy that was asked for', 'copy', 'asked', () => stage.dryRun('echo 1 > file', { copy: true })],
  [
    'a copy without overlays',
    'copy',
    'no_overlay',
    () => startedWith(withoutOverlays, () => stage.dryRun('echo 1 > file')),
  ],
])('%s', (_, confinement, reason, begin) => {
  async function start() {
    const run = await begin();
    await run.call('PUT', '/allowed', { paths: [join(home, 'other')] });
    return run;
  }

  test('lists a complaint that is written in pieces as one', async () => {
    const run = await start();
    await run.run(`printf 'rm: a file' >&2; sleep 0.2; printf ': Read-only file system' >&2`);
    expect((await run.call('GET')).blocked).toMatchObject([{ target: 'rm: a file: Read-only file system' }]);
  });

  test('keeps every write from the disk, and reports those outside', async () => {
    const run = await start();
    expect([run.confinement, run.fallback?.reason]).toEqual([confinement, reason]);
    const { stdout } =
      await run.run(`pwd; id -u; echo 2 >> '${run.root}/file'; cat file; grep -c ' /usr [^ ]* ro,' /proc/self/mounts
      echo x > ~/stray; rm ${home}/other/file; echo x > ${home}/../beside`);
    expect(stdout).toMatch(new RegExp(`^${run.root}\n[1-9]\\d*\n1\n2\n1\n`));
    expect(await run.shell(`mkdir -p "\${XDG_CACHE_HOME:-$HOME/.cache}/tool" && echo works`)).toBe('works\n');
    expect(snapshot(run.root)).toEqual({ file: 'file 644 1\n' });
    expect(['stray', '.cache', '../beside', 'other/file'].map((path) => existsSync(join(home, path)))).toEqual([
      false,
      false,
      false,
      true,
    ]);
    const { blocked } = await run.call('GET');
    expect(blocked.map(({ target }) => /stray|other\/file/.exec(target)?.[0]).sort()).toEqual(['other/file', 'stray']);
  });

  test("reaches neither the host's port nor its socket, and has a loopback of its own", async () => {
    const run = await start();
    const targets = [
      `http://127.0.0.1:${port}/`,
      `--noproxy '' http://127.0.0.1:${port}/`,
      `--unix-socket ${socket} http://localhost/`,
    ];
    const tryAll = targets.map((target) => `curl -fs ${target} && echo reached`).join('; ');
    await stage.shell(`curl -fs --noproxy '*' ${targets[2]}`);
    reached = 0;
    const own =
      "require('http').createServer((_, r) => r.end('own')).listen(8000, async () => { console.log(await (await fetch('http://localhost:8000')).text()); process.exit() })";
    expect((await run.run(`test -S ${socket} && echo seen; ${tryAll}; node -e "${own}"`)).stdout).toBe('seen\nown\n');
    expect(reached).toBe(0);
    expect((await run.call('GET')).blocked).toMatchObject([{ kind: 'network', target: `127.0.0.1:${port}`, count: 1 }]);
  });

  test('shows no credential, key or data of the service', async () => {
    const { root } = await start();
    const run = await stage.dryRun('', { root, hide: [join(home, 'private.txt')] });
    const { stdout } = await run.run(
      'cd; cat .ssh/id .hermes/.env .npmrc private.txt /proc/*/environ .hermes/skills/one; ls -A data; env',
    );
    expect(stdout).toContain('skill\n');
    expect(stdout).not.toMatch(/marker|^service$/m);
  });
});

test('allowed hosts are reached through the proxy, whole, until that is taken back', async () => {
  const run = await stage.dryRun('head -c 3000000 /dev/urandom > sent');
  const { allowed } = await run.call('PUT', '/allowed', { hosts: [` HTTP://127.0.0.1:${port}/`] });
  expect(allowed.hosts).toEqual([`127.0.0.1:${port}`]);
  const echo = (flags) => `curl -fsS ${flags} --noproxy '' --data-binary @sent http://127.0.0.1:${port}/ | cmp - sent`;
  await run.shell(`${echo('')}; ${echo('--proxytunnel')}`);
  await run.call('PUT', '/allowed', { hosts: ['127.0.0.1'] });
  expect((await run.run(echo('--proxytunnel'))).stderr).toContain('403');
  for (const host of ['*', '*.com', 'a b', 'example.invalid/path', 'user@example.invalid', 'example.invalid:99999']) {
    await expect(run.call('PUT', '/allowed', { hosts: [host] })).rejects.toThrow('is not a host');
  }
});

test('overlapping commands share one mount, which the next after a pause renews', async () => {
  const run = await stage.dryRun('echo old > replaced');
  const first = run.shell('cat replaced; mkfifo /tmp/pipe; touch ready; cat /tmp/pipe');
  await expect.poll(() => run.byPath()).toHaveProperty('ready');
  await run.shell('test ! -e later; touch replaced; echo hello > /tmp/pipe');
  expect(await first).toBe('old\nhello\n');
  await run.owner('echo new > later; cp later next; mv next replaced');
  expect(await run.shell('cat replaced later')).toBe('new\nnew\n');
});

test('a background process lasts until a discard ends it, and a reader that leaves ends its command', async () => {
  const run = await stage.dryRun();
  expect(await run.shell('echo x > file; setsid sleep 600 & echo $! > /tmp/pid; echo started')).toBe('started\n');
  await run.shell('kill -0 $(cat /tmp/pid)');
  expect((await run.call('GET')).busy).toBe(true);
  await run.call('POST', '/discard', { ends: true });
  expect((await run.call('GET')).busy).toBe(false);

  const leaving = new AbortController();
  const abandoned = run.run('sleep 600', { signal: leaving.signal }).catch(() => {});
  await expect.poll(async () => (await run.call('GET')).busy).toBe(true);
  leaving.abort();
  await abandoned;
  await expect.poll(async () => (await run.call('GET')).busy).toBe(false);
});

test.skipIf(!otherGroup)(
  'a file of another group gets a copy, and keeps its group (needs a second group)',
  async () => {
    const run = await stage.dryRun(`echo 1 > shared; chgrp ${otherGroup} shared`);
    expect(run).toMatchObject({ confinement: 'copy', fallback: { reason: 'foreign_owner' } });
    await run.shell('echo 2 >> shared');
    await run.apply();
    expect(await run.owner('stat -c %g shared; cat shared')).toBe(`${otherGroup}\n1\n2\n`);
  },
);

test('a mount in the folder gets a copy, and one elsewhere in the home is no obstacle', async () => {
  const nested = await openStage({
    before: 'mkdir -p mounted/disk',
    under: (its) => [bwrap, '--die-with-parent', '--dev-bind', '/', '/', '--tmpfs', `${its}/mounted/disk`],
  });
  const run = await nested.dryRun('', { root: `${nested.home}/mounted` });
  expect(run).toMatchObject({ confinement: 'copy', fallback: { reason: 'nested_mount' } });
  await run.shell('echo 1 > disk/file');
  expect((await run.apply()).applied).toEqual(['disk/file']);
  const beside = await nested.dryRun();
  await beside.call('PUT', '/allowed', { paths: [run.root] });
  expect([beside.confinement, await beside.shell('cat ~/mounted/disk/file')]).toEqual(['overlay', '1\n']);
});

test('where nothing confines, only the owner can accept a plain copy', async () => {
  const root = await stage.folder('echo 1 > file');
  const broken = 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1';
  await expect(startedWith(broken, () => stage.dryRun('', { root }))).rejects.toThrow(
    /uid map.*AppArmor.*--unconfined/,
  );
  const run = await startedWith(broken, () => stage.dryRun('', { root, unconfined: true }));
  expect((await stage.ghost(root, ['status'])).stdout).toContain('NOT CONFINED');
  await run.shell(`echo 2 >> file; echo 3 >> '${root}/file'`);
  expect(readFileSync(join(root, 'file'), 'utf8')).toBe('1\n');
  await run.apply();
  expect(readFileSync(join(root, 'file'), 'utf8')).toBe('1\n2\n3\n');
});

test('a command is refused if its confinement fails, or while all is paused', async () => {
  const run = await stage.dryRun();
  await expect(startedWith('echo broken >&2; exit 1', () => run.run('touch file'))).rejects.toThrow(
    'The confinement failed: broken',
  );
  await stage.service.owner('PUT', '/pause', { paused: true });
  await expect(run.run('touch file')).rejects.toMatchObject({ code: 'paused' });
  await stage.service.owner('PUT', '/pause', { paused: false });
  expect([snapshot(run.root), await run.changes()]).toEqual([{}, []]);
});

test.each(['', 'data/service', '.ssh', 'private.txt', 'missing'])('~/%s cannot be a root', async (path) => {
  await expect(stage.dryRun('', { root: join(home, path) })).rejects.toMatchObject({ code: 'invalid_request' });
});
