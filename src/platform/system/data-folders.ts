import { mkdirSync, readdirSync, readlinkSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { isInside } from './is-inside.ts';
import { hashOf } from './keys.ts';
import { defaultDataDir } from './paths.ts';

/** Holds a symlink to each of this user's data folders, whatever XDG variables each service was given. */
const index = (): string => join(homedir(), '.local/state/sharelet/data-folders');

/** Tells this user's other services of a data folder, so that their sandboxes hide it too. */
export function announceDataFolder(dataDir: string): void {
  // Sandboxes know the default one, and have a temp folder of their own.
  if (process.platform === 'win32' || dataDir === defaultDataDir() || isInside(tmpdir(), dataDir)) return;
  try {
    mkdirSync(index(), { recursive: true, mode: 0o700 });
    for (const link of links()) if (!statSync(link, { throwIfNoEntry: false })) rmSync(link, { force: true });
    symlinkSync(dataDir, join(index(), hashOf(dataDir)));
  } catch {
    // It is listed already, or the home folder is read-only. Sandboxes also know a data folder by its files.
  }
}

/** The data folders that this user's services have announced. */
export function announcedDataFolders(): string[] {
  return links().flatMap((link) => unlessGone(() => [readlinkSync(link)]));
}

function links(): string[] {
  return unlessGone(() => readdirSync(index())).map((name) => join(index(), name));
}

function unlessGone(read: () => string[]): string[] {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EACCES', 'EINVAL'].includes((error as NodeJS.ErrnoException).code ?? '')) return [];
    throw error;
  }
}
