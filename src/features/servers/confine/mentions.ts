import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { entriesOf, manifest, statOf } from '../../../platform/sandbox/paths.ts';

/** The names of files and folders that a piece of code spells out. It is read as text, in any language. */
export interface Mentions {
  file: string;
  /** Each part of each string. */
  names: Set<string>;
  /** Those that stand where a path is built or opened. */
  paths: Set<string>;
  /** Those that follow the home folder. */
  inHome: Set<string>;
  /** Those that follow the working folder, or are opened as they are. */
  inCwd: Set<string>;
  modules: Set<string>;
  /** Words that may be the names of variables, in capitals. */
  variables: Set<string>;
  /** Whether it looks for files beside itself. */
  looksBeside: boolean;
  looksInHome: boolean;
  loadsEnv: boolean;
}

const MOST_FILES = 500;
const LARGEST_BYTES = 32 * 1024 * 1024;
/** A bundle has hundreds of thousands, and other links must not wait for them all. */
const STRINGS_AT_ONCE = 2000;
const readable = /\.([cm]?[jt]s|[jt]sx|py|sh|bash|rb|php|pl|lua|go)$/;
const notOwn = /^(\..*|node_modules|__pycache__|venv|tests?|__tests__|examples?)$/;
/** A look-ahead, so that an apostrophe in a comment cannot turn the strings after it inside out. */
const literal = /["'`]([^"'`\s]{1,200})(?=["'`])/g;
const home = /homedir|expanduser|\.home\b|HOME\b|["'`]~|XDG_|platformdirs|appdirs|env-paths|user_\w+_(dir|path)/;
const pathWork =
  /(join|resolve|Path|URL|open|dir|File|Sync|glob|connect|Database)\([^\n;]*$|\/ ?$|(DIR|FILE|PATH|FOLDER)\s*=[^\n;]*$/;
const fromCwd = /(cwd|curdir)\b[()\s,/+]*$|\b(Path|open|makedirs|listdir|resolve|\w+Sync|mkdir|readFile|writeFile)\($/;
const variable = /\b(?:[A-Z][A-Z\d_]{2,60}|[a-z]{1,30}_[a-z_]{1,60})\b/g;
const pythonImport = /^[ \t]*(?:from +([\w.]+) +import +([\w, ]*)|import +([\w., ]+))/gm;

export async function mentionsIn(file: string): Promise<Mentions> {
  const text = (statOf(file)?.size ?? Number.NaN) <= LARGEST_BYTES ? await readFile(file, 'utf8') : '';
  const [names, paths, inHome, modules] = [new Set<string>(), new Set<string>(), new Set<string>(), new Set<string>()];
  const inCwd = new Set<string>();
  const homePath = `${homedir()}/`;
  let strings = 0;
  // In a shell script or a manifest, names need no quotes of their own.
  const isLoose = manifest.test(basename(file)) || /^#!.*sh\b/.test(text) || /\.(ba)?sh$/.test(file);
  for (const { 1: value = '', index } of text.matchAll(isLoose ? /([\w.~/@-]{1,200})/g : literal)) {
    if (++strings % STRINGS_AT_ONCE === 0) await setImmediate();
    if (value.includes('://')) continue;
    const before = text
      .slice(Math.max(0, index - 80), index)
      .split('\n')
      .at(-1) as string;
    const [isPath, isInHome] = [
      value.includes('/') || pathWork.test(before),
      /^~\/|HOME|homedir/.test(value) || value.startsWith(homePath) || home.test(before),
    ];
    for (const name of value.split(/[/\\{}]/)) {
      names.add(name);
      if (isPath) paths.add(name);
      if (isInHome) inHome.add(name);
    }
    if (fromCwd.test(before)) inCwd.add(value.replace(/^\.\//, '').split('/')[0] as string);
    if (/^\.\.?\//.test(value)) for (const name of value.split('/')) modules.add(name.replace(readable, ''));
  }
  for (const match of text.matchAll(pythonImport)) {
    for (const name of match.slice(1).join(' ').match(/\w+/g) ?? []) modules.add(name);
  }
  return {
    ...{ file, names, paths, inHome, inCwd, modules },
    looksBeside: /import\.meta|__dirname|__filename|__file__|__dir__/.test(text),
    variables: new Set(Array.from(text.matchAll(variable), ([name]) => name.toUpperCase())),
    looksInHome: home.test(text) || text.includes(homePath),
    loadsEnv: /dotenv|loadEnvFile|decouple/.test(text) || names.has('.env'),
  };
}

/** The source files in a folder, the shallowest first, without its dependencies and tests. */
export function sourceFilesIn(folder: string): string[] {
  const files: string[] = [];
  const folders = [folder];
  for (const parent of folders) {
    if (files.length >= MOST_FILES || folders.length > 4 * MOST_FILES) break;
    for (const entry of entriesOf(parent).filter(({ name }) => !notOwn.test(name))) {
      if (entry.isDirectory()) folders.push(join(parent, entry.name));
      else if (entry.isFile() && readable.test(entry.name) && !entry.name.endsWith('.d.ts'))
        files.push(join(parent, entry.name));
    }
  }
  return files.slice(0, MOST_FILES);
}
