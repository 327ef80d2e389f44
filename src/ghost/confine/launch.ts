import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { builtPath } from '../../core/install.ts';
import type { Confinement } from '../../protocol/ghost.ts';
import type { Surroundings } from './environment.ts';
import { seccompFilter } from './seccomp.ts';
import { type View, type ViewOptions, viewOfSystem } from './view.ts';

export interface LaunchOptions extends ViewOptions {
  confinement: Confinement;
}

/** The keeper's process, with how things look from inside it. */
export interface Launched extends Omit<Surroundings, 'proxyPort'>, Omit<View, 'args'> {
  child: ChildProcess;
  /** Where commands find the dry run's folder. */
  rootInside: string;
  /** Ends all that runs inside. `child` exits only after that, and after the unmount. */
  kill(): void;
}

const OWN = '/run/sharelet';
const NODE = `${OWN}/bin/keeper`;
const KEEPER = 'children/keeper.js';
/** Fixed, so that a tool which saved the proxy's address still finds it after a remount. */
const PROXY_PORT = '19273';

export const isolation: string[] = [
  ...['--unshare-user', '--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
  ...['--cap-drop', 'ALL', '--new-session', '--die-with-parent'],
];

export function launchKeeper(options: LaunchOptions): Launched {
  return options.confinement === 'overlay' || options.confinement === 'copy' ? inBubblewrap(options) : onHost(options);
}

function inBubblewrap(options: LaunchOptions): Launched {
  const { root, places, confinement, hasOverlays } = options;
  const { args, ...view } = viewOfSystem(options);
  const folder =
    confinement === 'overlay'
      ? ['--overlay-src', root, '--overlay', places.upper, places.work, root]
      : ['--bind', places.copy, root];
  const child = spawn(
    'bwrap',
    [
      ...[...isolation, '--as-pid-1', '--info-fd', '3', '--seccomp', '4', ...args, ...folder],
      // Conda's and Homebrew's Node find their libraries relative to the program.
      ...['--ro-bind', process.execPath, NODE, '--symlink', join(process.execPath, '../../lib'), `${OWN}/lib`],
      ...['--ro-bind', builtPath(), `${OWN}/dist`],
      ...['--ro-bind', builtPath('../package.json'), `${OWN}/package.json`, '--remount-ro', '/', '--chdir', '/'],
      // The shell stays as process 1, to reap orphans.
      ...['/bin/sh', '-c', '"$@"; exit', 'sh', NODE, `${OWN}/dist/${KEEPER}`, OWN, PROXY_PORT, 'namespace'],
    ],
    { env: { PATH: process.env.PATH }, stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe'] },
  );
  let info = '';
  (child.stdio[3] as Readable).on('data', (text) => {
    info += text;
  });
  (child.stdio[4] as Writable).on('error', () => {}).end(seccompFilter({ unixSockets: hasOverlays }));
  return {
    child,
    ...view,
    rootInside: root,
    temp: '/tmp',
    isHomeWritable: hasOverlays,
    kill() {
      const firstProcess = Number(/"child-pid": *(\d+)/.exec(info)?.[1]);
      try {
        process.kill(firstProcess, 'SIGKILL');
      } catch {
        child.kill('SIGKILL');
      }
    },
  };
}

/** Nothing is mounted here, so commands work in the copy at its own path. */
function onHost(options: LaunchOptions): Launched {
  const { places, confinement } = options;
  const scratch = join(places.temp, '.sharelet');
  mkdirSync(scratch, { recursive: true });
  // The loopback is the host's own, so each dry run needs a port to itself.
  const port = String(randomInt(20_000, 32_000));
  const keeper = [process.execPath, builtPath(KEEPER), scratch, confinement === 'clone' ? port : '0', 'groups'];
  const [program, ...args] =
    confinement === 'clone' ? ['sandbox-exec', '-p', macProfile(options, port), ...keeper] : keeper;
  const child = spawn(program as string, args, { env: { PATH: process.env.PATH }, cwd: '/', detached: true });
  return {
    child,
    thrownAway: new Map(),
    mountPoints: [],
    rootInside: places.copy,
    temp: places.temp,
    isHomeWritable: confinement === 'unconfined',
    kill: () => child.stdin.destroy(),
  };
}

/** In sandbox-exec's language, where the last rule that matches wins. */
function macProfile({ places, hidden }: LaunchOptions, proxyPort: string): string {
  const under = (paths: string[]): string => paths.map((path) => `(subpath ${JSON.stringify(path)})`).join(' ');
  const own = under([places.copy, places.temp]);
  return `(version 1)
    (deny default)
    (allow process-exec process-fork sysctl-read pseudo-tty file-ioctl ipc-posix-sem ipc-posix-shm file-read*)
    (allow signal process-info* (target same-sandbox))
    (allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.trustd.agent"))
    (deny file-read-data ${under(hidden.paths)})
    (allow file-read-data ${own} ${under(hidden.except)})
    (allow file-write* ${own} (regex #"^/dev/(null|zero|tty.*|ptmx|fd/.*)$"))
    (allow network-bind network-inbound (local ip "localhost:*"))
    (allow network-outbound (remote ip "localhost:${proxyPort}"))`;
}
