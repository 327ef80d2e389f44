import { type ChildProcess, spawn } from 'node:child_process';
import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { builtPath } from '../../core/install.ts';
import type { Confinement } from '../../protocol/ghost.ts';
import type { Mount, Policy } from '../../sandbox/policy.ts';
import { startConfined } from '../../sandbox/start.ts';
import type { Surroundings } from './environment.ts';
import { initCommand, writeInit } from './init.ts';
import { type View, type ViewOptions, viewOfSystem } from './view.ts';

export interface LaunchOptions extends ViewOptions {
  confinement: Confinement;
}

/** The keeper's process, with how things look from inside it. */
export interface Launched extends Omit<Surroundings, 'proxyPort'>, Omit<View, 'mounts'> {
  child: ChildProcess;
  /** Where commands find the dry run's folder. */
  rootInside: string;
  /** Ends all that runs inside. `child` exits only after that, and after the unmount. */
  kill(): void;
}

const OWN = '/run/sharelet';
const NODE = `${OWN}/bin/keeper`;
const INIT = `${OWN}/renames.pl`;
const KEEPER = 'children/keeper.js';
/** Fixed, so that a tool which saved the proxy's address still finds it after a remount. */
const PROXY_PORT = '19273';

export function launchKeeper(options: LaunchOptions): Promise<Launched> {
  return options.confinement === 'overlay' || options.confinement === 'copy' ? withMounts(options) : inPlace(options);
}

async function withMounts(options: LaunchOptions): Promise<Launched> {
  const { root, places, confinement, hasOverlays } = options;
  const { mounts, ...view } = viewOfSystem(options);
  mounts.push(
    confinement === 'overlay'
      ? { kind: 'overlay', path: root, upper: places.upper, work: places.work }
      : { kind: 'write', path: root, source: places.copy },
    { kind: 'read', path: INIT, source: writeInit(places.outside) },
    { kind: 'read', path: NODE, source: process.execPath },
    // Conda's and Homebrew's Node find their libraries relative to the program.
    { kind: 'symlink', path: `${OWN}/lib`, target: join(process.execPath, '../../lib') },
    { kind: 'read', path: `${OWN}/dist`, source: builtPath() },
    { kind: 'read', path: `${OWN}/package.json`, source: builtPath('../package.json') },
  );
  const { child, signal } = await startConfined(
    { mounts, cwd: '/', env: keeperVariables(), unixSockets: hasOverlays, isInit: true },
    [...initCommand(INIT), NODE, `${OWN}/dist/${KEEPER}`, OWN, PROXY_PORT, 'namespace'],
  );
  return { child, ...view, rootInside: root, temp: '/tmp', isHomeWritable: hasOverlays, kill: () => signal('SIGKILL') };
}

/** Nothing is mounted here, so commands work in the copy at its own path. */
async function inPlace(options: LaunchOptions): Promise<Launched> {
  const { places, confinement } = options;
  const scratch = join(places.temp, '.sharelet');
  mkdirSync(scratch, { recursive: true });
  // The loopback is the host's own, so the proxy takes any free port.
  const args = [builtPath(KEEPER), scratch, '0', 'groups'];
  const child =
    confinement === 'clone'
      ? (await startConfined(clonePolicy(options), [process.execPath, ...args])).child
      : spawn(process.execPath, args, { env: keeperVariables(), cwd: '/', detached: true });
  return {
    child,
    thrownAway: new Map(),
    mountPoints: [],
    rootInside: places.copy,
    temp: places.temp,
    isHomeWritable: confinement === 'unconfined',
    kill: () => child.stdin?.destroy(),
  };
}

/** For macOS, where many programs write to /tmp whatever TMPDIR says. */
export function clonePolicy({ root, places, hidden }: Pick<LaunchOptions, 'root' | 'places' | 'hidden'>): Policy {
  const mounts: Mount[] = [
    ...['/', root, ...hidden.except].map((path): Mount => ({ kind: 'read', path })),
    ...hidden.paths.map((path): Mount => ({ kind: 'hidden', path, isFolder: statSync(path).isDirectory() })),
    ...[places.copy, places.temp, '/private/tmp'].map((path): Mount => ({ kind: 'write', path })),
  ];
  return { mounts, cwd: '/', env: keeperVariables(), unixSockets: false, ownLoopback: true };
}

function keeperVariables(): Record<string, string> {
  return { PATH: process.env.PATH ?? '' };
}
