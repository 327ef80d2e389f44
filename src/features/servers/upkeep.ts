import { constants, createWriteStream, type Stats } from 'node:fs';
import { type FileHandle, mkdir, open, readdir, realpath, utimes } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { exists } from '../../platform/system/exists.ts';
import type { Paths } from '../../platform/system/paths.ts';
import { homesIn } from './confine/folders.ts';

const caches = ['.cache', '.npm'];
/** macOS can refuse a symlink anywhere in a path, where `O_NOFOLLOW` looks only at its last name. */
const O_NOFOLLOW_ANY = 0x20000000;
const noFollow = process.platform === 'darwin' ? O_NOFOLLOW_ANY : constants.O_NOFOLLOW;
/** It has gone, or has become a symlink or a socket, since its folder was listed. */
const replaced = ['ENOENT', 'ENOTDIR', 'ELOOP', 'ENXIO'];

export async function backUp(source: Paths, target: Paths): Promise<string[]> {
  if (exists(homesIn(source))) await copyHomes(homesIn(source), homesIn(target));
  return [];
}

/**
 * Copies the plain files and folders of servers' private folders, without their caches. A server may be running, and
 * can swap any of them for a symlink at any moment, so each is opened first and judged by what was opened.
 */
export async function copyHomes(from: string, to: string): Promise<void> {
  const real = await realpath(from);
  await copy(Buffer.from(real), Buffer.from(to), real);
}

/** Paths are bytes, since a name need not be UTF-8. `shown` is the one for messages. */
async function copy(from: Buffer, to: Buffer, shown: string): Promise<void> {
  const source = await open(from, constants.O_RDONLY | constants.O_NONBLOCK | noFollow).catch(({ code }) => {
    if (!replaced.includes(code)) throw new Error(`${shown} cannot be read (${code}).`);
  });
  if (!source) return;
  try {
    const stats = await source.stat();
    if (stats.isFile()) await copyFile(source, stats, to);
    if (!stats.isDirectory()) return;
    await mkdir(to, { mode: 0o700 });
    // On Linux, this path leads to the folder that was opened, whatever now has its name.
    const folder = process.platform === 'linux' ? Buffer.from(`/proc/self/fd/${source.fd}`) : from;
    for (const entry of await readdir(folder, { withFileTypes: true, encoding: 'buffer' as 'utf8' })) {
      const within = (path: Buffer): Buffer => Buffer.concat([path, Buffer.from('/'), Buffer.from(entry.name)]);
      const isKept = entry.isDirectory() ? !caches.includes(`${entry.name}`) : entry.isFile();
      if (isKept) await copy(within(folder), within(to), `${shown}/${entry.name}`);
    }
  } finally {
    await source.close();
  }
}

async function copyFile(source: FileHandle, { size, mode, atime, mtimeMs }: Stats, to: Buffer): Promise<void> {
  // No further than it reached when it was opened, as it may never stop growing.
  const bytes = size > 0 ? source.createReadStream({ end: size - 1, autoClose: false }) : [];
  await pipeline(bytes, createWriteStream(to, { flags: 'wx', mode: 0o600 | (mode & 0o100) }));
  // A copy that looked newer than the owner's own file would be taken for a change that was never saved.
  await utimes(to, atime, new Date(Math.floor(mtimeMs)));
}
