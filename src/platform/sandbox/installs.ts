import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isInside } from '../system/is-inside.ts';
import { entriesOf, foldersUpFrom, isFile, isFolder, realHome, realPath, statOf, unlessAbsent } from './paths.ts';

/** Folders in the home that hold nothing but programs. */
const toolchainsInHome =
  `.pyenv .rbenv .asdf .volta .nvm/versions .sdkman/candidates .rustup .dotnet .bun/install/global
  .local/share/mise .local/share/uv/python .local/share/fnm .fnm`.split(/\s+/);
const LARGEST_TEXT_BYTES = 4 * 1024 * 1024;
const partsOfPrefix = ['bin', 'lib', 'lib64', 'libexec', 'include', 'share', 'ssl', 'conf', 'pyvenv.cfg'];

export const toolchains = (home = realHome()): string[] => toolchainsInHome.map((path) => join(home, path));

/** Whether a folder is a Python or conda environment. */
export function isEnvironment(folder: string): boolean {
  return isFile(join(folder, 'pyvenv.cfg')) || isFolder(join(folder, 'conda-meta'));
}

/** What was installed together with a file, if it is part of an installation and not a loose script. */
export function installationOf(path: string, cwd: string): string[] | undefined {
  const home = realHome();
  const above = foldersUpFrom(dirname(path));
  const packages = above.findLast((folder) => basename(folder) === 'node_modules');
  const toolchain = toolchains(home).find((folder) => isInside(folder, path));
  if (toolchain ?? packages) return [(toolchain ?? packages) as string];
  const userLibraries = join(home, '.local/lib');
  if (isInside(userLibraries, path)) return [userLibraries];
  // An unpacked Node.js, Python or JDK has no marker but its shape.
  const [folder = '', parent = ''] = above;
  const isUnpacked = basename(folder) === 'bin' && isFolder(join(parent, 'lib')) && isBinary(path);
  const prefix = above.find(isEnvironment) ?? (isUnpacked && parent !== join(home, '.local') ? parent : undefined);
  if (!prefix || (isUnpacked && prefix === home)) return undefined;
  const mayHoldMore = !isEnvironment(prefix) || isInside(prefix, cwd) || isInside(prefix, home);
  return mayHoldMore ? partsOfPrefix.map((name) => join(prefix, name)).filter(statOf) : [prefix];
}

/** Where an interpreter under this prefix finds its packages. */
export function sitePackagesOf(prefix: string): string[] {
  return entriesOf(join(prefix, 'lib'))
    .filter(({ name }) => name.startsWith('python'))
    .flatMap(({ name }) => ['site-packages', 'dist-packages'].map((last) => join(prefix, 'lib', name, last)))
    .filter(isFolder);
}

/** The folders that editable installs add to an environment. */
export function editablesIn(sitePackages: string): string[] {
  return entriesOf(sitePackages)
    .filter(({ name }) => /\.pth$|^__editable__.*finder\.py$/.test(name))
    .flatMap(({ name }) => textOf(join(sitePackages, name)).match(/^\/.*$|(?<=: ')\/[^']+/gm) ?? [])
    .filter(isFolder);
}

/** A file's text. It is empty if the file is missing, too large or not a plain file. */
export function textOf(file: string, encoding: BufferEncoding = 'utf8'): string {
  // A pipe in a file's place would never end, and a file may be of any size.
  const stats = statOf(file);
  return (
    (stats?.isFile() && stats.size <= LARGEST_TEXT_BYTES && unlessAbsent(() => readFileSync(file, encoding))) || ''
  );
}

/** The program that runs a script. */
export function interpreterOf(script: string, searchPath: string[]): string | undefined {
  const head = headOf(script);
  // pip writes the interpreter on the second line when its path is long.
  const [, named = '', byEnv] =
    /^'''exec' ["']?([^"'\n]+?)["']? "\$0"/m.exec(head) ?? /^#! *(\S+)(?: +(?:-\S+ +)*([\w.-]+))?/.exec(head) ?? [];
  const runs =
    basename(named) === 'env' && byEnv ? searchPath.map((bin) => join(bin, byEnv)).find(isExecutable) : named;
  return runs && isFile(runs) ? runs : undefined;
}

/** Whether a file is marked executable and also begins like a script or a program. */
export function isExecutable(path: string): boolean {
  const stats = statOf(path);
  // Some disks mark every file as executable.
  return stats?.isFile() === true && (stats.mode & 0o111) !== 0 && /^(#!|.ELF|[\xca\xcf])/.test(headOf(path));
}

export function isBinary(file: string): boolean {
  return headOf(file).includes('\0');
}

/** The first bytes of a file, one character for each. */
export function headOf(file: string): string {
  const descriptor = isFile(file) ? unlessAbsent(() => openSync(file, 'r')) : undefined;
  if (descriptor === undefined) return '';
  try {
    const bytes = Buffer.alloc(512);
    return bytes.toString('latin1', 0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}

/**
 * The installed packages that belong with this one, as `notes-core` does with `notes-mcp`. Its state is often theirs.
 */
export function companionsOf(folder: string): string[] {
  const stemOf = (name: string): string | undefined =>
    name
      .toLowerCase()
      .split(/[/_-]/)
      .find((word) => !/^(mcp|server|@modelcontextprotocol)$/.test(word));
  if (/(site|dist)-packages$/.test(dirname(folder))) {
    const stem = stemOf(basename(folder));
    const names = entriesOf(dirname(folder)).map(({ name }) => name);
    return names
      .filter((name) => /^\w+$/.test(name) && stem && stemOf(name) === stem)
      .map((name) => join(dirname(folder), name))
      .filter(isFolder);
  }
  const { name = '', dependencies = {} } = JSON.parse(textOf(join(folder, 'package.json')) || '{}');
  return Object.keys(dependencies)
    .filter((each) => stemOf(name) && stemOf(each) === stemOf(name))
    .flatMap(
      (each) =>
        foldersUpFrom(folder)
          .map((parent) => join(parent, 'node_modules', each))
          .find(isFolder) ?? [],
    )
    .map(realPath);
}
