import { lstatSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../../../platform/system/is-inside.ts';
import { deviceName } from './names.ts';

const MAX_PATH_LENGTH = 4096;

/**
 * The real path of what a guest names within a folder, or nothing if it could lead outside. It need not exist yet.
 * A leading slash stands for the folder itself. `realFolder` has no symbolic link in it.
 */
export function pathWithin(realFolder: string, given: string): string | undefined {
  const names = given
    .trim()
    .split(/[\\/]/)
    .filter((name) => name !== '' && name !== '.');
  if (given.length > MAX_PATH_LENGTH || names.some(isUnsafeName)) return undefined;
  try {
    let path = realFolder;
    for (const [index, name] of names.entries()) {
      const entry = entryOf(path, name);
      if (entry === undefined) return join(path, ...names.slice(index));
      // Throws for a link to nowhere, through which a tool could create a file outside.
      path = realpathSync.native(join(path, entry));
      if (!isInside(realFolder, path)) return undefined;
    }
    return path;
  } catch {
    return undefined;
  }
}

/** An accented name has two spellings, and some tools take either. The one on disk is the one to check. */
function entryOf(folder: string, name: string): string | undefined {
  if (lstatSync(join(folder, name), { throwIfNoEntry: false })) return name;
  return readdirSync(folder).find((entry) => entry.normalize() === name.normalize());
}

/** `..`, also as Windows, a shell, a pattern or a URL decoder would find it. */
function isUnsafeName(name: string): boolean {
  const isUnsafeHere =
    process.platform === 'win32' && (name.includes(':') || deviceName.test(name) || /[. ]$/.test(name));
  return (
    isUnsafeHere || /^[.\s]+$|[\p{Cc}`]|\$[({]|%(2e|2f|5c)/iu.test(name) || (name.includes('..') && /[{},]/.test(name))
  );
}
