import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { seatbeltCommand } from './seatbelt.ts';

/** The profile that sandbox-runtime writes. Only macOS can enforce it, so this reads its rules. */
function profileOf(mounts, more = {}, proxyPort = undefined) {
  const line = seatbeltCommand(
    { mounts, cwd: '/', env: {}, unixSockets: false, ...more },
    ['node', "it's.js"],
    proxyPort,
  );
  const words = execFileSync('/bin/sh', ['-c', `printf '%s\\0' ${line}`], { encoding: 'utf8' }).split('\0');
  const profile = words[words.indexOf('-p') + 1];
  const pathsOf = (rule) =>
    profile
      .split('\n(')
      .filter((each) => each.startsWith(`${rule}\n`))
      .map((each) => each.match(/(?<=subpath ")[^"]+/g));
  return { profile, pathsOf, command: words.at(-2) };
}

test('a folder is opened inside a closed home, with its guards closed again', () => {
  const { profile, pathsOf, command } = profileOf(
    [
      { kind: 'read', path: '/' },
      { kind: 'hidden', path: '/Users', isFolder: true },
      { kind: 'write', path: '/Users/a', source: '/Users/a/data/home' },
      { kind: 'write', path: '/Users/a/shop' },
      { kind: 'read', path: '/Users/a/shop/.git/config' },
      { kind: 'hidden', path: '/Users/a/shop/.ssh', isFolder: true },
    ],
    {},
    4000,
  );
  expect(pathsOf('allow file-read*')).toEqual([['/Users/a/shop/.git/config', '/Users/a/data/home', '/Users/a/shop']]);
  expect(pathsOf('deny file-read*')).toEqual([['/Users', '/Users/a/shop/.ssh'], ['/Users/a/shop/.ssh']]);
  expect(pathsOf('allow file-write*')[0].filter((path) => path.startsWith('/Users'))).toEqual([
    '/Users/a/data/home',
    '/Users/a/shop',
  ]);
  expect(pathsOf('deny file-write*')[0]).toContain('/Users/a/shop/.git/config');
  expect(profile.match(/allow network-outbound.*/g)).toEqual(['allow network-outbound (remote ip "localhost:4000"))']);
  expect(command).toContain("'HTTPS_PROXY=http://127.0.0.1:4000'");
});

test('only a policy that asks for it reaches servers on loopback', () => {
  expect(profileOf([]).profile).not.toContain('network-outbound');
  expect(profileOf([], { ownLoopback: true }).profile).toContain('(allow network-outbound (remote ip "localhost:*"))');
});

test('a path that would be read as a pattern is refused', () => {
  expect(() => profileOf([{ kind: 'hidden', path: '/Users/a/[keys]', isFolder: true }])).toThrow('as a pattern');
});
