import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { atFileEnd, cliPath, offlineEnv, startService, tempFolder } from '../../../../../test/support/service.ts';
import { namespaceMadeBy, unshare } from '../../../reach/test/namespaces.ts';

// Two networks that lead nowhere else: the owner's computer, and one that holds every other address.
const owner = await namespaceMadeBy(unshare);
const world = await namespaceMadeBy([...owner.under, 'unshare', '--net']);
const [publicHost, publicHost6, ownAddress] = ['203.0.113.10', '2001:db8:1::10', '198.51.100.1'];
const local = { 'the local network': '10.9.0.2', 'link-local': '169.254.77.1', '100.64/10': '100.64.0.9' };
owner.ip(
  `link add name out type veth peer name in netns ${world.pid}`,
  `address add ${ownAddress}/24 dev out`,
  'address add 2001:db8:2::1/64 dev out nodad',
  'link set out up',
  'route add default via 198.51.100.2',
  'route add ::/0 via 2001:db8:2::2',
);
world.ip(
  'address add 198.51.100.2/24 dev in',
  ...['2001:db8:2::2/64', `${publicHost6}/128`].map((address) => `address add ${address} dev in nodad`),
  ...[publicHost, ...Object.values(local)].map((address) => `address add ${address}/32 dev lo`),
  'link set in up',
);
await vi.waitUntil(() => owner.ip('link show out').includes('state UP'), 30_000);

for (const [name, { under }] of Object.entries({ owner, world })) {
  const serve = `Promise.all([80, 8123, 8124].map((port) => new Promise((up) => http.createServer(async (request, response) => response.end('${name} ' + port + ' ' + (await require('stream/consumers').buffer(request)).length)).listen(port, up)))).then(() => console.log())`;
  const child = spawn(under[0], [...under.slice(1), process.execPath, '-e', serve], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  atFileEnd(() => child.kill());
  await once(child.stdout, 'data');
}

const folder = tempFolder();
const names = {
  'public.test': publicHost,
  'other.test': publicHost,
  'six.test': publicHost6,
  'lan.test': '10.9.0.2',
  'sneaky.test': '127.0.0.1',
};
writeFileSync(
  join(folder, 'hosts'),
  `127.0.0.1 localhost\n${Object.entries(names)
    .map(([name, address]) => `${address} ${name}\n`)
    .join('')}`,
);
const withNames = [
  'unshare',
  '--mount',
  'sh',
  '-c',
  'mount --bind "$0" /etc/hosts && exec "$@"',
  join(folder, 'hosts'),
];

async function startOwner(env = {}) {
  const home = tempFolder();
  const { dataDir } = await startService({ under: [...owner.under, ...withNames], env: { HOME: home, ...env } });
  const cli = (...words) => {
    const line = [...owner.under.slice(1), process.execPath, cliPath, '--json', '--data-dir', dataDir, ...words];
    return JSON.parse(spawnSync(owner.under[0], line, { env: offlineEnv(), cwd: home, encoding: 'utf8' }).stdout);
  };
  let count = 0;
  return (connectFlags = [], shareFlags = []) => {
    const name = `server${++count}`;
    cli(
      'connect',
      '--name',
      name,
      ...connectFlags,
      '--',
      process.execPath,
      join(import.meta.dirname, 'obedient-server.mjs'),
    );
    const { id } = cli('share', `${name}/look`, '--local', ...shareFlags);
    const evaluate = (expression) =>
      cli('try', id, '--input', JSON.stringify({ wish: expression })).result?.content[0].text;
    return {
      evaluate,
      /** With Node's own `fetch`, which knows no proxy. */
      fetch: (...urls) =>
        evaluate(
          `Promise.all(${JSON.stringify(urls)}.map((url) => fetch('http://' + url).then((reply) => reply.text(), () => 'blocked')))`,
        ).split(','),
      change: (verb, ...flags) => cli('servers', verb, name, ...flags),
    };
  };
}
const share = await startOwner();

describe('by default', () => {
  const link = share();

  test('a program that ignores proxies reaches public hosts, by name or address and on any port', () => {
    expect(
      link.fetch('public.test', 'public.test:8123', `${publicHost}:8124`, 'six.test:8123', `[${publicHost6}]`),
    ).toEqual([80, 8123, 8124, 8123, 80].map((port) => `world ${port} 0`));
    expect(
      link.evaluate(
        "fetch('http://public.test:8123', { method: 'POST', body: Buffer.alloc(30e6) }).then((reply) => reply.text())",
      ),
    ).toBe('world 8123 30000000');
  });

  const closed = {
    ...local,
    loopback: '127.0.0.1',
    localhost: 'localhost',
    'every address': '0.0.0.0',
    "this computer's public address": ownAddress,
    'a neighbour with a global IPv6 address': '[2001:db8:2::2]',
    'the local network through IPv6': '[::ffff:10.9.0.2]',
    'a name on the local network': 'lan.test',
    'a name for this computer': 'sneaky.test',
  };
  const unconfined = share(['--unconfined']);
  test.each(Object.entries(closed))('it does not reach %s, which it does unconfined', (_name, host) => {
    expect(link.fetch(host, `${host}:8123`)).toEqual(['blocked', 'blocked']);
    expect(unconfined.fetch(`${host}:8123`)[0]).toMatch(/ 8123 0$/);
  });

  test('it has a loopback of its own, and cannot change its network', () => {
    const own =
      "new Promise((up) => require('http').createServer((_, response) => response.end('mine')).listen(8124, up)).then(() => fetch('http://localhost:8124')).then((reply) => reply.text())";
    expect(link.evaluate(own)).toBe('mine');
    expect(
      link.evaluate(
        "require('child_process').spawnSync('/usr/sbin/ip', ['route', 'add', '1.0.0.0/8', 'dev', 'lo']).stderr",
      ),
    ).toContain('not permitted');
  });
});

test('the hosts that a launch or a link names are reached, on those ports alone', () => {
  const launched = share([
    '--env',
    'API_URL=http://localhost:8123/v1',
    '--env',
    'DB_HOST=lan.test',
    '--env',
    'DB_PORT=8124',
  ]);
  expect(
    launched.fetch('localhost:8123', '127.0.0.1:8123', 'localhost:8124', 'lan.test:8124', 'lan.test:8123'),
  ).toEqual(['owner 8123 0', 'owner 8123 0', 'blocked', 'world 8124 0', 'blocked']);
  expect(share([], ['--hosts', '/url=lan.test']).fetch('lan.test', 'lan.test:8123')).toEqual(['world 80 0', 'blocked']);
});

test('the owner is told which host was blocked, and can allow it', () => {
  const link = share();
  link.fetch('localhost:8123', 'lan.test:8124', 'localhost:8999');
  const offered = link.change('allow').blocked.map(({ target, isOffered }) => [target, isOffered]);
  expect(offered).toEqual([
    ['lan.test:8124', true],
    ['localhost:8123', true],
  ]);
  link.change('allow', '--host', 'localhost:8123', '--host', 'lan.test:8124');
  expect(link.fetch('localhost:8123', 'lan.test:8124')).toEqual(['owner 8123 0', 'world 8124 0']);
});

test('the owner can narrow it to a list of hosts, or to none', () => {
  const link = share(['--host', 'public.test', '--env', 'API_URL=http://lan.test']);
  link.change('restrict', '--network', 'listed');
  expect(link.fetch('public.test', 'public.test:8123', 'other.test', 'lan.test')).toEqual([
    'world 80 0',
    'blocked',
    'blocked',
    'blocked',
  ]);
  link.change('restrict', '--network', 'none');
  expect(link.fetch('public.test', publicHost)).toEqual(['blocked', 'blocked']);
});

test('without nftables the web and the named ports still work, and nothing more is open', async () => {
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  writeFileSync(join(bin, 'nft'), '#!/bin/sh\nexit 127', { mode: 0o755 });
  const link = (await startOwner({ PATH: `${bin}:${process.env.PATH}` }))(['--host', 'public.test:8124']);
  expect(link.fetch('public.test', 'public.test:8124', 'public.test:8123', 'lan.test')).toEqual([
    'world 80 0',
    'world 8124 0',
    'blocked',
    'blocked',
  ]);
});
