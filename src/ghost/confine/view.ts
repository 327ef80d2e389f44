import {
  accessSync,
  constants,
  type Dirent,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { hashOf } from '../../core/keys.ts';
import { type Hidden, isHidden, isWithin, resolved } from '../../sandbox/hidden.ts';
import { mountBelow, readMounts } from '../../sandbox/mount-table.ts';
import type { Mount } from '../../sandbox/policy.ts';
import { kernelFolders } from '../../sandbox/system.ts';
import { ancestorsOf } from '../changes/paths.ts';
import type { Places } from '../places.ts';
import { cleanedShellFiles } from './shell-files.ts';

/** Made afresh inside, or left out: other drives, and where sockets gather. */
const notShown = new Set(['/dev', '/proc', '/sys', '/run', '/tmp', '/var/tmp', '/mnt', '/media', '/boot']);
/** These hold no live socket, so they need no overlay. */
const frozenTypes = new Set(['squashfs', 'erofs', 'iso9660']);
/** A mount of another type may hang or refuse an overlay, and is left out. */
const diskTypes = new Set(['ext2', 'ext3', 'ext4', 'xfs', 'btrfs', 'zfs', 'f2fs', 'bcachefs', 'tmpfs', 'nfs', 'nfs4']);

export interface ViewOptions {
  root: string;
  places: Places;
  hidden: Hidden;
  hasOverlays: boolean;
  allowed: { keys: string[] };
}

export interface View {
  mounts: Mount[];
  /** For each part of the home folder, where writes to it end up. */
  thrownAway: Map<string, string>;
  mountPoints: string[];
}

/**
 * The mounts for all but the dry run's own folder. The system is seen through overlays,
 * because a socket file cannot be connected to through one, while it can through a read-only bind.
 */
export function viewOfSystem({ root, places, hidden, hasOverlays, allowed }: ViewOptions): View {
  const table = readMounts();
  const [home] = resolved([homedir()]).filter((path) => path !== '/');
  const mounts: Mount[] = [];
  const thrownAway = new Map<string, string>();
  const shellFiles = (home ? cleanedShellFiles(home, allowed.keys) : []).filter(([path]) => !isHidden(path, hidden));
  const mountPoints = [root, ...hidden.paths, ...shellFiles.map(([path]) => path), ...(home ? [home] : [])];
  const [emptyFolder, emptyFile] = [join(places.outside, 'empty'), join(places.outside, 'nothing')];
  mkdirSync(emptyFolder, { recursive: true });
  writeFileSync(emptyFile, '');

  /** A command may have left a symlink on the way to a mount point, which bubblewrap would follow. */
  function clearWay(shownAt: string, keptAt: string): void {
    for (const point of mountPoints.filter((path) => path !== shownAt && isWithin(path, shownAt))) {
      const path = relative(shownAt, point);
      const steps = [...ancestorsOf(path), path].map((step) => join(keptAt, step));
      const obstacle = steps.find((step) => lstatSync(step, { throwIfNoEntry: false })?.isDirectory() === false);
      if (obstacle) rmSync(obstacle);
    }
  }

  function showWritable(folder: string): void {
    const [upper, work] = ['upper', 'work'].map((name) => join(places.outside, hashOf(folder), name)) as [
      string,
      string,
    ];
    for (const path of [upper, work]) mkdirSync(path, { recursive: true, mode: 0o700 });
    clearWay(folder, upper);
    thrownAway.set(folder, upper);
    mounts.push({ kind: 'overlay', path: folder, upper, work });
  }

  function showFolder(folder: string): void {
    const type = table.get(folder);
    if (!canRead(folder)) return;
    const isInHome = home !== undefined && isWithin(folder, home);
    const holdsEmptyLayer = hasOverlays && !isInHome && isWithin(realpathSync(emptyFolder), folder);
    if (mountBelow(table, folder) || holdsEmptyLayer) {
      // An overlay cannot take a folder with a mount or another of its layers in it, so the entries are shown one by one.
      mounts.push({ kind: folder === home ? 'scratch' : 'folder', path: folder });
      for (const entry of readdirSync(folder, { withFileTypes: true })) showEntry(join(folder, entry.name), entry);
    } else if (!hasOverlays || (type && frozenTypes.has(type))) mounts.push({ kind: 'read', path: folder });
    else if (isInHome) showWritable(folder);
    else mounts.push({ kind: 'sealed', path: folder, emptyLayer: emptyFolder });
  }

  function showEntry(path: string, entry: Dirent): void {
    if (notShown.has(path) || path === home || path === root || hidden.paths.includes(path)) return;
    const type = table.get(path);
    if (entry.isSymbolicLink()) mounts.push({ kind: 'symlink', path, target: readlinkSync(path) });
    else if (entry.isFile()) mounts.push({ kind: 'read', path });
    else if (entry.isDirectory() && (!type || diskTypes.has(type) || frozenTypes.has(type))) showFolder(path);
  }

  showFolder('/');
  mounts.push(...kernelFolders());
  for (const [shownAt, keptAt] of [
    ['/tmp', places.temp],
    ['/var/tmp', join(places.outside, 'var-tmp')],
  ] as const) {
    mkdirSync(keptAt, { recursive: true });
    clearWay(shownAt, keptAt);
    mounts.push({ kind: 'write', path: shownAt, source: keptAt });
  }
  if (home) showFolder(home);
  for (const path of hidden.paths) {
    // Tools expect to write in some of these folders, and to read some of these files.
    const isFolder = statSync(path).isDirectory();
    mounts.push(isFolder ? { kind: 'scratch', path } : { kind: 'hidden', path, isFolder, standIn: emptyFile });
  }
  for (const [path, bytes] of shellFiles) {
    const copy = join(places.outside, `cleaned-${hashOf(path)}`);
    writeFileSync(copy, bytes);
    mounts.push({ kind: 'write', path, source: copy });
  }
  for (const folder of hidden.except) showFolder(folder);
  return { mounts, thrownAway, mountPoints };
}

function canRead(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
