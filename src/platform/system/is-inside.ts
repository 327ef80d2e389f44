import { isAbsolute, relative, sep } from 'node:path';

/** Whether a path is this folder or lies in it. No symlink is followed. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}
