import { type Dirent, lstatSync, readdirSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside } from '../system/is-inside.ts';
import type { Paths } from '../system/paths.ts';

/** Errors which say that a path is not there, or not for this user. Any other is thrown. */
const absent = new Set(['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE']);
const MOST_LINKS = 40;

export const isAbsence = (error: unknown): boolean => absent.has((error as NodeJS.ErrnoException).code ?? '');

/** What `read` returns, or nothing if its path is missing or closed to this user. Other errors are thrown. */
export function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw error;
  }
}

/** Follows symlinks. Like the three below, it takes a path that this user cannot see for a missing one. */
export const statOf = (path: string): Stats | undefined =>
  unlessAbsent(() => statSync(path, { throwIfNoEntry: false }));
export const isFolder = (path: string): boolean => statOf(path)?.isDirectory() === true;
export const isFile = (path: string): boolean => statOf(path)?.isFile() === true;
export const entriesOf = (folder: string): Dirent[] =>
  unlessAbsent(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** The path without symlinks. Its last steps need not exist. */
export function realPath(path: string): string {
  const parent = dirname(path);
  return (
    unlessAbsent(() => realpathSync.native(path)) ?? (parent === path ? path : join(realPath(parent), basename(path)))
  );
}

export const realHome = (): string => realPath(homedir());

/** The folder and each one above it, nearest first. */
export function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

/** Each symlink that is passed on the way to a path, with its target. */
export function linksOnTheWay(path: string): [path: string, target: string][] {
  const links: [string, string][] = [];
  const steps = path.split('/');
  for (let at = '/'; steps.length > 0 && links.length < MOST_LINKS; ) {
    const next = resolve(at, steps.shift() as string);
    if (unlessAbsent(() => lstatSync(next))?.isSymbolicLink()) {
      const target = readlinkSync(next);
      links.push([next, target]);
      steps.unshift(...target.split('/'));
      if (target.startsWith('/')) at = '/';
    } else at = next;
  }
  return links;
}

/** Names of files that some runtime would run or load. */
export const codeFile = /\.([cm]?[jt]s|[jt]sx|py|pyz|sh|bash|rb|php|pl|lua|jar|dll|so|node|wasm|go)$/;
/** What tells a runtime or a package manager how to load code. */
export const manifest =
  /^(package(-lock)?\.json|[tj]sconfig.*\.json|deno\.(jsonc?|lock)|bun\.lockb?|pnpm-(lock|workspace)\.yaml|yarn\.lock|pyproject\.toml|(uv|poetry)\.lock|requirements.*\.txt|go\.(mod|sum)|Gemfile(\.lock)?|composer\.json)$/;
/** Names of files in which programs commonly keep their state. */
export const dataFile = /\.(jsonl?|ndjson|db|sqlite3?|duckdb|log|txt|csv|tsv|ya?ml|toml|xml|pkl|pickle|dat)$/;
export const envFile = /^\.env(\.|$)|\.env$/;

/** Whether a real path leads to Sharelet's keys, its store, or the ticket to its console. */
export function isOwnData(real: string, { stateDir, entryFile }: Paths): boolean {
  return isInside(realPath(stateDir), real) || real === realPath(entryFile);
}
