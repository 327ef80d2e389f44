import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { homedir, hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { textOf } from '../../../platform/sandbox/installs.ts';
import { realHome, realPath, statOf } from '../../../platform/sandbox/paths.ts';
import type { Mount, Policy } from '../../../platform/sandbox/policy.ts';
import { systemView } from '../../../platform/sandbox/system.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import type { Lent } from './grant.ts';
import { standInFor } from './grant.ts';
import { Layout, type LayoutOptions } from './layout.ts';
import { canMount } from './view.ts';

export interface PolicyOptions extends LayoutOptions {
  /** A folder for this process alone. */
  scratch: string;
  /** Where a run's folder lies during its turn, and where the server finds it. */
  runsFolder: { folder: string; shownAt: string };
}

/**
 * uv stays offline: the server has run before, so its cache is complete, and the credentials for its index are hidden.
 */
const offline = { UV_OFFLINE: '1', UV_NO_SYNC: '1' };

/** The policy of one process. The folders and files that it needs are made. */
export async function preparePolicy(options: PolicyOptions): Promise<{ policy: Policy; layout: Layout }> {
  const { survey, grant, privateFolder, scratch, runsFolder, hasOverlays } = options;
  const { cwd, env: given } = survey.launch;
  const layout = await Layout.of(options);
  const { view } = layout;
  const env = { ...given, ...(hasOverlays && offline) };
  const covers: Mount[] = [];
  if (canMount) {
    view.set({ kind: 'write', path: runsFolder.shownAt, source: runsFolder.folder });
    const needsGit = layout.repositories.length > 0 && !view.access(realHome());
    for (const [path, text] of Object.entries({ ...systemFiles(), ...(needsGit && gitIdentity()) })) {
      const source = join(scratch, hashOf(path));
      writeFileSync(source, text);
      view.set({ kind: 'read', path: view.access(path) ? realPath(path) : path, source });
    }
  } else {
    // Nothing can be shown at another path, so the real folders are closed and the program is told of its own.
    view.set({ kind: 'write', path: runsFolder.folder });
    covers.push(...systemView());
    if (!view.access(realPath(cwd)) && cwd !== '/')
      covers.push({ kind: 'hidden', path: realPath(cwd), isFolder: true });
    Object.assign(env, {
      HOME: standInFor(privateFolder, realHome()),
      TMPDIR: layout.standIn('/tmp', join(scratch, 'tmp')),
    });
  }
  const unixSockets = grant.paths.some(({ real }) => statOf(real)?.isSocket()) || !mayShowSockets(grant.paths);
  return { layout, policy: { mounts: [...covers, ...view.mounts()], cwd, env, unixSockets, network: grant.network } };
}

/** Through one of the host's sockets, such as an SSH agent's or Docker's, a program could act outside. */
function mayShowSockets(lent: Lent[]): boolean {
  const folders = lent.filter(({ isFolder }) => isFolder).map(({ real }) => real);
  if (folders.length === 0) return false;
  const usual = ['/tmp', '/var/tmp', '/run', tmpdir(), homedir()].map(realPath);
  const places = [...usual, ...(textOf('/proc/net/unix').match(/(?<= )\/.*$/gm) ?? [])];
  return folders.some((folder) => isInside('/run', folder) || places.some((path) => isInside(folder, path)));
}

/** What programs expect to find, with nothing in it about this computer but its name and its user's. */
function systemFiles(): Record<string, string> {
  const [name, uid, gid] = [process.env.USER ?? 'user', process.getuid?.(), process.getgid?.()];
  return {
    '/etc/resolv.conf': 'nameserver 127.0.0.1\n',
    '/etc/hosts': `127.0.0.1 localhost ${hostname()}\n::1 localhost\n`,
    '/etc/nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
    '/etc/passwd': `${name}:x:${uid}:${gid}::${homedir()}:/bin/sh\n`,
    '/etc/group': `${name}:x:${gid}:\n`,
  };
}

/** Commits keep their author. The rest of the owner's settings may hold tokens. */
function gitIdentity(): Record<string, string> {
  const ask = ['config', '--global', '--includes', '--get-regexp', '^user\\.(name|email)$'];
  const found = spawnSync('git', ask, { cwd: '/', encoding: 'utf8' }).stdout ?? '';
  const lines = Array.from(
    found.matchAll(/^user\.(\w+) (.*)$/gm),
    ([, key, value]) => `${key} = ${JSON.stringify(value)}\n`,
  );
  return { [join(realHome(), '.gitconfig')]: `[user]\n${lines.join('')}` };
}
