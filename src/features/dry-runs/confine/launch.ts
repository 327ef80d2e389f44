import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
import { resolved } from '../../../platform/sandbox/hidden.ts';
import { textOf } from '../../../platform/sandbox/installs.ts';
import { isFolder, realHome } from '../../../platform/sandbox/paths.ts';
import { homeFolders } from '../../../platform/sandbox/personal.ts';
import type { Mount, Policy } from '../../../platform/sandbox/policy.ts';
import { startConfined } from '../../../platform/sandbox/start.ts';
import { builtPath } from '../../../platform/system/install.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import type { EnvironmentOptions } from './environment.ts';
import { gitFiles } from './settings-files.ts';
import { type View, type ViewOptions, viewOf } from './view.ts';

/** The supervisor's process, with how things look from inside it. */
export interface Launched extends Omit<EnvironmentOptions, 'proxyPort'>, Omit<View, 'mounts'> {
  child: ChildProcess;
  /** Where commands find the dry run's folder. */
  rootInside: string;
  /** Whether a real path is out of view, and the owner may want to show it. */
  isPrivate(path: string): boolean;
  /** Ends all that runs inside. `child` exits only after that, and after the unmount. */
  kill(): void;
}

const OWN = '/run/sharelet';
const NODE = `${OWN}/bin/supervisor`;
/** Process 1, which reaps the orphans that the supervisor does not. */
const INIT = ['/bin/sh', '-c', '"$@"; exit', 'sh'];
const SUPERVISOR = 'children/supervisor.js';
/** Fixed, so that a tool which saved the proxy's address still finds it after a remount. */
const PROXY_PORT = '19273';

/** Starts the process that runs all of a dry run's commands, inside its confinement. */
export function launchSupervisor(options: ViewOptions): Promise<Launched> {
  return options.confinement === 'overlay' || options.confinement === 'copy' ? withMounts(options) : inPlace(options);
}

async function withMounts(options: ViewOptions): Promise<Launched> {
  const { root, visibility, hasOverlays } = options;
  const { mounts, ...view } = viewOf(options);
  mounts.push(
    { kind: 'read', path: NODE, source: process.execPath },
    // Conda's and Homebrew's Node find their libraries relative to the program.
    { kind: 'symlink', path: `${OWN}/lib`, target: join(process.execPath, '../../lib') },
    { kind: 'read', path: `${OWN}/dist`, source: builtPath() },
    { kind: 'read', path: `${OWN}/package.json`, source: builtPath('../package.json') },
    ...(hasOverlays ? kernelPackages() : []),
  );
  const { child, signal } = await startConfined(
    { mounts, cwd: '/', env: supervisorVariables(), unixSockets: hasOverlays, isInit: true },
    [...INIT, NODE, `${OWN}/dist/${SUPERVISOR}`, OWN, PROXY_PORT, 'namespace', ...(hasOverlays ? ['overlays'] : [])],
  );
  return {
    ...{ child, ...view, rootInside: root, temp: '/tmp', isHomeWritable: hasOverlays },
    isPrivate: (path) => visibility.isWorthShowing(path),
    kill: () => signal('SIGKILL'),
  };
}

/** The library with which the supervisor watches renames, and its addon for this processor. */
function kernelPackages(): Mount[] {
  let from = import.meta.url;
  return ['koffi', `@koromix/koffi-linux-${process.arch}`].flatMap((name): Mount[] => {
    const folders = createRequire(from).resolve.paths(name) ?? [];
    const [source] = resolved(folders.map((folder) => join(folder, name)));
    if (!source) return [];
    from = join(source, 'package.json');
    return [{ kind: 'read', path: `${OWN}/node_modules/${name}`, source }];
  });
}

/** Nothing is mounted here, so commands work in the copy at its own path. */
async function inPlace(options: ViewOptions): Promise<Launched> {
  const { places, confinement, visibility } = options;
  const scratch = join(places.temp, '.sharelet');
  mkdirSync(scratch, { recursive: true });
  // The loopback is the host's own, so the proxy takes any free port.
  const args = [builtPath(SUPERVISOR), scratch, '0', 'groups'];
  const child =
    confinement === 'clone'
      ? (await startConfined(clonePolicy(options), [process.execPath, ...args])).child
      : spawn(process.execPath, args, { env: supervisorVariables(), cwd: '/', detached: true });
  // Out of file descriptors, it has no pipes, and this throws the cause.
  if (!child.stdio) await once(child, 'spawn');
  return {
    child,
    thrownAway: new Map(),
    mountPoints: [],
    rootInside: places.copy,
    temp: places.temp,
    isHomeWritable: confinement === 'unconfined',
    gitSettings: confinement === 'clone' ? gitSettingsIn(scratch, options) : undefined,
    isPrivate: (path) => confinement === 'clone' && visibility.isWorthShowing(path),
    kill: () => child.stdin?.destroy(),
  };
}

/** Nothing can stand in for a file on macOS, and git gives up on settings that it may not read. */
function gitSettingsIn(scratch: string, { visibility }: ViewOptions): string {
  const file = join(scratch, 'gitconfig');
  const configs = resolved(gitFiles.map((name) => join(realHome(), name))).map((path) => visibility.files.get(path));
  rmSync(file, { force: true });
  writeFileSync(file, configs.join('\n').replace(/^[ \t]*path *=.*/gim, ''), { encoding: 'latin1', flag: 'wx' });
  return file;
}

/** For macOS, where many programs write to /tmp whatever TMPDIR says. A file of settings is open only if it is clean. */
export function clonePolicy({ root, places, visibility }: Pick<ViewOptions, 'root' | 'places' | 'visibility'>): Policy {
  const areas = [...visibility.areas.keys()];
  const files = [...visibility.files].map(([path, text]) => ({ path, isClean: text === textOf(path, 'latin1') }));
  const open = [
    ...areas.filter((path) => visibility.shows(path)),
    builtPath(),
    builtPath('../package.json'),
    process.execPath,
  ];
  const closed = areas.filter((path) => !visibility.shows(path));
  const inCopy = closed.filter((path) => isInside(root, path)).map((path) => join(places.copy, relative(root, path)));
  const mounts: Mount[] = [
    ...['/', ...open].map((path): Mount => ({ kind: 'read', path })),
    ...[...homeFolders(), ...resolved(['/Volumes']), ...visibility.credentials, ...closed, ...inCopy]
      .filter((path) => !open.includes(path))
      .map((path): Mount => ({ kind: 'hidden', path, isFolder: isFolder(path) })),
    ...files.map(
      ({ path, isClean }): Mount => (isClean ? { kind: 'read', path } : { kind: 'hidden', path, isFolder: false }),
    ),
    ...[places.copy, places.temp, '/private/tmp'].map((path): Mount => ({ kind: 'write', path })),
  ];
  return { mounts, cwd: '/', env: supervisorVariables(), unixSockets: false, ownLoopback: true };
}

function supervisorVariables(): Record<string, string> {
  // Rebuilding a folder waits for the disk, and not for the processor.
  return { PATH: process.env.PATH ?? '', UV_THREADPOOL_SIZE: '16' };
}
