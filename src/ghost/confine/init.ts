import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFile } from '../../sandbox/paths.ts';
import { renameWatch } from '../../sandbox/seccomp.ts';
import script from './renames.pl?raw';

/** The system's own, since one in the home folder may be out of view. */
const PERLS = ['/usr/bin/perl', '/run/current-system/sw/bin/perl'];

/** Writes the program that lets folders be renamed, and returns its path. */
export function writeInit(folder: string): string {
  const file = join(folder, 'renames.pl');
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, script);
  return file;
}

/** The start of a command line for process 1, which reaps orphans. Without Perl a shell does only that. */
export function initCommand(file: string): string[] {
  const perl = PERLS.find(isFile);
  if (!perl) return ['/bin/sh', '-c', '"$@"; exit', 'sh'];
  const { filter, pass, seccomp, renameat, renameat2 } = renameWatch();
  return [perl, file, filter.toString('hex'), ...[pass, seccomp, renameat, renameat2].map(String)];
}
