import {
  appendFileSync,
  lstatSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { textOf } from '../../../platform/sandbox/installs.ts';
import { entriesOf, realPath, statOf } from '../../../platform/sandbox/paths.ts';
import type { Mount } from '../../../platform/sandbox/policy.ts';

/**
 * The file that lists the mount points made so far. It lies beside the private folders, where the server cannot see it.
 */
const LIST = 'mount-points';

/**
 * Makes a mount's place in a private folder. The server may have left a symlink there, which bubblewrap would follow.
 */
export function makeMountPoint(standIn: string, way: string, mount: Mount): void {
  const source = ('source' in mount && mount.source) || mount.path;
  const isFolder = mount.kind !== 'symlink' && statOf(source)?.isDirectory() !== false;
  const steps = way.split('/');
  let path = standIn;
  for (const [index, step] of steps.entries()) {
    path = join(path, step);
    const wantsFolder = isFolder || index < steps.length - 1;
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (found && (wantsFolder ? found.isDirectory() : found.isFile() && mount.kind !== 'symlink')) continue;
    if (found?.isSymbolicLink()) rmSync(path);
    else if (found) renameSync(path, `${path}.${Date.now()}`);
    appendFileSync(join(dirname(standIn), LIST), `${path}\0`);
    if (wantsFolder) mkdirSync(path);
    else if (mount.kind === 'symlink') symlinkSync(mount.target, path);
    else writeFileSync(path, '', { flag: 'wx' });
  }
}

/**
 * Removes them, since a leftover one would look like an emptied copy of the real file. No process of the server may be
 * running.
 */
export function removeMountPoints(privateFolder: string): void {
  const list = join(privateFolder, LIST);
  for (const path of textOf(list).split('\0').filter(Boolean).sort().reverse()) {
    const isOurs = path.startsWith(`${privateFolder}/`) && realPath(dirname(path)) === dirname(path);
    const found =
      isOurs && statOf(dirname(path))?.isDirectory() ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
    if (found?.isDirectory() && entriesOf(path).length === 0) rmdirSync(path);
    else if (found?.isSymbolicLink() || (found?.isFile() && found.size === 0)) rmSync(path);
  }
  rmSync(list, { force: true });
}
