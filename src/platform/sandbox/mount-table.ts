import { readFileSync } from 'node:fs';
import { isInside } from '../system/is-inside.ts';

/** Each mount point's type of file system. */
export type Mounts = Map<string, string>;

/** This process's own mounts. Linux only. */
export function readMounts(): Mounts {
  const lines = readFileSync('/proc/self/mounts', 'utf8').trimEnd().split('\n');
  return new Map(
    lines.map((line) => {
      const [, point = '', type = ''] = line.split(' ');
      return [point.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8))), type];
    }),
  );
}

/** A mount point inside the folder, other than the folder itself, if there is one. */
export function mountBelow(mounts: Mounts, folder: string): string | undefined {
  return [...mounts.keys()].find((point) => point !== folder && isInside(folder, point));
}
