import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { isolation } from './isolation.ts';
import { inNetworkNamespace, openGateway } from './namespace.ts';
import type { Confined, Mount, Policy } from './policy.ts';
import { seccompFilter } from './seccomp.ts';

/** Confines on Linux. */
export async function start(policy: Policy, command: string[]): Promise<Confined> {
  const { network, unixSockets } = policy;
  const bwrap = ['bwrap', '--info-fd', '3', '--seccomp', '4', '--args', '5', '--', ...command];
  const [program, ...args] = network ? inNetworkNamespace(network, bwrap) : bwrap;
  const child = spawn(program as string, args, {
    env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` },
    cwd: '/',
    // Ctrl-C in the service's terminal must not end it before the service does.
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe', 'pipe', ...(network ? (['pipe', 'ipc'] as const) : [])],
  });
  // Out of file descriptors, it has no pipes, and its error would end the service if nobody heard it.
  if (!child.stdio) await once(child, 'spawn');
  const [infoPipe, filterPipe, argumentsPipe] = child.stdio.slice(3) as [Readable, Writable, Writable];
  let info = '';
  infoPipe.on('data', (text) => {
    info += text;
  });
  filterPipe.on('error', () => {}).end(seccompFilter({ unixSockets }));
  // Through a pipe, since other users can read a command line and the variables may hold keys.
  argumentsPipe.on('error', () => {}).end(`${argumentsFor(policy).join('\0')}\0`);
  const gateway = network && openGateway(child, network);
  return {
    child,
    blockedHosts: async (withLoopback) => (await gateway?.blockedHosts(withLoopback)) ?? [],
    signal(name) {
      if (child.exitCode !== null || child.signalCode !== null) return;
      const init = Number(/"child-pid": *(\d+)/.exec(info)?.[1]);
      try {
        // Process 1 leads the group. It ignores a polite signal, and takes all the others with it when killed.
        process.kill(name === 'SIGKILL' ? init : -init, name);
      } catch {
        child.kill('SIGKILL');
      }
    },
  };
}

function argumentsFor({ mounts, cwd, env, network, isInit }: Policy): string[] {
  const user = ['--uid', `${process.getuid?.()}`, '--gid', `${process.getgid?.()}`];
  const covers = mounts.filter((mount) => mount.kind === 'hidden' && mount.isFolder).map(({ path }) => path);
  const args = [
    ...isolation,
    ...(network ? user : ['--unshare-net']),
    ...(isInit ? ['--as-pid-1'] : []),
    ...mounts.flatMap(mountArguments),
    // Last, since mounts inside them need their folders made.
    ...[...covers, '/'].flatMap((path) => ['--remount-ro', path]),
    ...['--chdir', cwd, '--clearenv'],
    ...Object.entries(env).flatMap((pair) => ['--setenv', ...pair]),
  ];
  // It would end one argument, and make the rest of the text into options.
  if (args.some((argument) => argument.includes('\0'))) throw new Error('A path or variable holds a NUL character.');
  return args;
}

function mountArguments(mount: Mount): string[] {
  const { path } = mount;
  switch (mount.kind) {
    case 'read':
      return ['--ro-bind-try', mount.source ?? path, path];
    case 'write':
      return ['--bind', mount.source ?? path, path];
    case 'overlay': {
      const { source = path, upper, work } = mount;
      return ['--overlay-src', source, ...(upper && work ? ['--overlay', upper, work] : ['--tmp-overlay']), path];
    }
    case 'sealed':
      return ['--overlay-src', mount.emptyLayer, '--overlay-src', path, '--ro-overlay', path];
    case 'scratch':
      return ['--tmpfs', path];
    case 'hidden':
      // A bind allows no devices, so opening this one is refused.
      return mount.isFolder ? ['--tmpfs', path] : ['--ro-bind', mount.standIn ?? '/dev/null', path];
    case 'folder':
      return ['--dir', path];
    case 'symlink':
      return ['--symlink', mount.target, path];
    case 'devices':
      return ['--dev', path];
    case 'processes':
      return ['--proc', path];
  }
}
