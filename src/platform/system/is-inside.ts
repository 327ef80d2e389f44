import { isAbsolute, relative, sep } from 'node:path';

/** Finds what keeps a path from being compared as text: it is relative, or has `.`, `..` or an extra slash. */
const untidy = /^(?!\/)|\/\.{0,2}(\/|$)/;

/** Whether a path is this folder or lies in it. No symlink is followed. */
export function isInside(folder: string, path: string): boolean {
  // Confinement compares every path of a list with every other, and `relative` is slow for that.
  if (sep === '/' && !untidy.test(folder) && !untidy.test(path)) return `${path}/`.startsWith(`${folder}/`);
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}
