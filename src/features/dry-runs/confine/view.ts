import {
  accessSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { mountBelow, readMounts } from '../../../platform/sandbox/mount-table.ts';
import { entriesOf, isFolder, realHome, statOf, unlessAbsent } from '../../../platform/sandbox/paths.ts';
import type { Mount } from '../../../platform/sandbox/policy.ts';
import { kernelFolders } from '../../../platform/sandbox/system.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import { ancestorsOf } from '../changes/paths.ts';
import { type Confinement, dryRunLimits } from '../contract/dry-runs.ts';
import type { Places } from '../places.ts';
import type { Area, Visibility } from './visibility.ts';

/** These hold no live socket, so they need no overlay. */
const frozenTypes = new Set(['squashfs', 'erofs', 'iso9660']);
/** A mount of another type may hang or refuse an overlay, and is left out of the folder that it lies in. */
const diskTypes = new Set(['ext2', 'ext3', 'ext4', 'xfs', 'btrfs', 'zfs', 'f2fs', 'bcachefs', 'tmpfs', 'nfs', 'nfs4']);

export interface ViewOptions {
  root: string;
  places: Places;
  visibility: Visibility;
  confinement: Confinement;
  hasOverlays: boolean;
}

export interface View {
  mounts: Mount[];
  /** For each part of the home folder, where writes to it end up. */
  thrownAway: Map<string, string>;
  mountPoints: string[];
}

/**
 * The mounts that give commands their view. Folders are seen through overlays,
 * because a socket file cannot be connected to through one, while it can through a read-only bind.
 */
export function viewOf({ root, places, visibility, confinement, hasOverlays }: ViewOptions): View {
  const [table, home] = [readMounts(), realHome()];
  const { areas, links, files } = visibility;
  const mounts: Mount[] = kernelFolders();
  const thrownAway = new Map<string, string>();
  /** For each folder that commands can write to, where that is kept from one mount to the next. */
  const kept = new Map<string, string>();
  const at = (name: string): string => join(places.outside, name);
  const [emptyFolder, emptyFile, ownHome] = [at('empty'), at('nothing'), at('home')];
  rmSync(ownHome, { recursive: true, force: true });
  for (const folder of [emptyFolder, ownHome]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(emptyFile, '');

  function showWritable(path: string, source = path): void {
    const [upper, work] = [at(`${hashOf(path)}/upper`), at(`${hashOf(path)}/work`)];
    for (const folder of [upper, work]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const map of [thrownAway, kept]) map.set(path, upper);
    mounts.push({ kind: 'overlay', path, source, upper, work });
  }

  function showFolder(folder: string, area: Area): void {
    const type = table.get(folder);
    if (!unlessAbsent(() => accessSync(folder, constants.R_OK | constants.X_OK) ?? true)) return;
    const isWritable = area === 'tools' || (area === 'shown' && isInside(home, folder));
    const holdsEmptyLayer = hasOverlays && !isWritable && isInside(folder, realpathSync(emptyFolder));
    if (mountBelow(table, folder) || holdsEmptyLayer) {
      // An overlay cannot take a folder with a mount or another of its layers in it, so the entries are shown one by one.
      mounts.push({ kind: folder === home ? 'scratch' : 'folder', path: folder });
      for (const entry of entriesOf(folder)) {
        const path = join(folder, entry.name);
        const itsType = table.get(path);
        const isOnDisk = !itsType || diskTypes.has(itsType) || frozenTypes.has(itsType);
        if (areas.has(path)) continue;
        if (entry.isSymbolicLink()) mounts.push({ kind: 'symlink', path, target: readlinkSync(path) });
        else if (entry.isFile()) mounts.push({ kind: 'read', path });
        else if (entry.isDirectory() && isOnDisk) showFolder(path, area);
      }
    } else if (!hasOverlays || (type && frozenTypes.has(type))) mounts.push({ kind: 'read', path: folder });
    else if (isWritable) showWritable(folder);
    else mounts.push({ kind: 'sealed', path: folder, emptyLayer: emptyFolder });
  }

  function hide(path: string): void {
    if (isInside(root, path) && !guardInRoot(path)) return;
    // Tools expect to write in some of these folders, and to read some of these files.
    mounts.push(
      isFolder(path) ? { kind: 'scratch', path } : { kind: 'hidden', path, isFolder: false, standIn: emptyFile },
    );
  }

  /** Whether the dry run still has that path. In a copy, the folders above it are then kept from being moved. */
  function guardInRoot(path: string): boolean {
    const way = relative(root, path);
    const layer = confinement === 'overlay' ? places.upper : places.copy;
    const isAsOutside = (step: string): boolean => {
      const stats = unlessAbsent(() => lstatSync(join(layer, step)));
      return stats ? (isFolder(join(root, step)) ? stats.isDirectory() : stats.isFile()) : confinement === 'overlay';
    };
    if (![...ancestorsOf(way), way].every(isAsOutside)) return false;
    for (const step of confinement === 'overlay' ? [] : ancestorsOf(way)) {
      if (!mounts.some((mount) => mount.path === join(root, step))) {
        mounts.push({ kind: 'write', path: join(root, step), source: join(layer, step) });
      }
    }
    return true;
  }

  /** A file in the dry run's own home folder can be replaced, as programs do to save their settings. */
  function placeInHome(path: string): string | undefined {
    if (visibility.around(dirname(path)) !== 'home') return undefined;
    const place = join(ownHome, relative(home, path));
    mkdirSync(dirname(place), { recursive: true });
    return place;
  }

  for (const [path, source] of [
    ['/tmp', places.temp],
    ['/var/tmp', at('var-tmp')],
  ] as const) {
    mkdirSync(source, { recursive: true });
    kept.set(path, source);
    mounts.push({ kind: 'write', path, source });
  }
  for (const [path, area] of areas) {
    if (area === 'hidden') hide(path);
    else if (area === 'root' && confinement === 'copy') mounts.push({ kind: 'write', path, source: places.copy });
    else if (area === 'root') mounts.push({ kind: 'overlay', path, upper: places.upper, work: places.work });
    else if (area === 'home' && hasOverlays) showWritable(path, ownHome);
    else if (area === 'home') mounts.push({ kind: 'read', path, source: ownHome });
    else if (isFolder(path)) showFolder(path, area);
    else {
      const isSmall = area === 'shown' && (statOf(path)?.size ?? 0) <= dryRunLimits.comparedBytes;
      const place = isSmall && placeInHome(path);
      if (place) unlessAbsent(() => copyFileSync(path, place));
      else mounts.push({ kind: 'read', path });
    }
  }
  for (const [path, text] of files) {
    const place = placeInHome(path);
    const source = place ?? at(`cleaned-${hashOf(path)}`);
    writeFileSync(source, text, 'latin1');
    if (!place) mounts.push({ kind: 'write', path, source });
  }
  for (const [path, target] of links) {
    const isKernels = /^\/(dev|proc|sys)\//.test(path) || mounts.some((mount) => mount.path === path);
    if (!isKernels) mounts.push({ kind: 'symlink', path, target });
  }

  const mountPoints = mounts.map(({ path }) => path);
  for (const [folder, keptAt] of kept) clearWay(folder, keptAt, mountPoints);
  // Mount points are made beneath what commands write, so that none passes for a write of theirs.
  const left = mounts.filter((mount) => {
    const place = mount.path !== home && placeInHome(mount.path);
    if (!place) return true;
    if (mount.kind === 'symlink') symlinkSync(mount.target, place);
    else if (isFolder(mount.path)) mkdirSync(place, { recursive: true });
    else writeFileSync(place, '');
    return mount.kind !== 'symlink';
  });
  return { mounts: left, thrownAway, mountPoints };
}

/** A command may have left a symlink on the way to a mount point, which bubblewrap would follow. */
function clearWay(shownAt: string, keptAt: string, mountPoints: string[]): void {
  for (const point of mountPoints.filter((path) => path !== shownAt && isInside(shownAt, path))) {
    const path = relative(shownAt, point);
    const steps = [...ancestorsOf(path), path].map((step) => join(keptAt, step));
    const obstacle = steps.find((step) => lstatSync(step, { throwIfNoEntry: false })?.isDirectory() === false);
    if (obstacle) rmSync(obstacle);
  }
}
