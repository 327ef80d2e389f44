import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync, type Stats, statSync } from 'node:fs';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import { codeOf } from '../../../platform/system/exists.ts';
import { giveWay } from '../../../platform/system/slices.ts';
import type { Tree } from './tree.ts';

/** Whether another program has one of these files open. Replacing one would leave it writing to a file with no name. */
export async function isInUse(tree: Tree, paths: string[]): Promise<boolean> {
  const present = paths.filter((path) => tree.stat(path));
  if (present.length === 0) return false;
  if (process.platform !== 'linux') return isListedByLsof(present.map((path) => tree.at(path)));
  const files = present.flatMap((path) => tree.stat(path) ?? []);
  // Locks are listed for other users' programs too, whose open files are not.
  const locks = readFileSync('/proc/locks', 'latin1');
  if (files.some((file) => locks.includes(` ${lockNameOf(file)} `))) return true;
  const names = new Set(present.map((path) => basename(path)));
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid)) {
    await giveWay();
    for (const fd of ifVisible(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const link = `/proc/${pid}/fd/${fd}`;
      // By name first, since asking after any open file could wait on a dead network disk.
      if (!names.has(basename(ifVisible(() => readlinkSync(link)) ?? ''))) continue;
      const open = ifVisible(() => statSync(link));
      if (files.some(({ dev, ino }) => dev === open?.dev && ino === open.ino)) return true;
    }
  }
  return false;
}

/** The device's major and minor numbers and the inode, as proc_locks(5) gives them. */
function lockNameOf({ dev, ino }: Stats): string {
  const numbers = [(dev >>> 8) & 0xfff, (dev & 0xff) | ((dev >>> 12) & 0xfff00)];
  return `${numbers.map((number) => number.toString(16).padStart(2, '0')).join(':')}:${ino}`;
}

/** Nothing for a process that has ended, or is another user's. */
function ifVisible<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!['ENOENT', 'ESRCH', 'EACCES', 'EPERM', 'ENAMETOOLONG'].includes(codeOf(error))) throw error;
  }
}

async function isListedByLsof(files: string[]): Promise<boolean> {
  const { stdout } = await promisify(execFile)('lsof', ['-t', '-w', '--', ...files]).catch((error) => {
    // With 1 and no complaint, it says only that some file is not open.
    if (error.code === 1 && !error.stderr) return error;
    throw error;
  });
  return stdout.trim() !== '';
}
