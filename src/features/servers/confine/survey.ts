import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { parse as parseDotenv } from 'dotenv';
import { textOf } from '../../../platform/sandbox/installs.ts';
import {
  codeFile,
  dataFile,
  envFile,
  foldersUpFrom,
  isFile,
  isFolder,
  manifest,
  realPath,
  statOf,
} from '../../../platform/sandbox/paths.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import { mentionsCredential } from '../../../platform/vault/credential-names.ts';
import type { CommandLaunch } from '../launch.ts';
import { environmentFor, refuseMissingFolder } from '../mcp/process.ts';
import { commandWords, hostsIn, pathsIn, type Word, withScriptSplit, wordsOf } from './names.ts';
import { Program } from './program.ts';
import { cachesOf, withoutRunner } from './runners.ts';
import { State } from './state.ts';
import { unwrap } from './wrapper.ts';

/** A file or folder of the owner's that something names. It need not exist yet. */
export interface Named {
  /** As it is spelled, perhaps through symlinks. */
  path: string;
  isFolder: boolean;
  /** A folder that the server would make. */
  isNew?: boolean;
  /** `code` and `settings` are never written. `settings` and `credentials` have their secrets masked. */
  use: 'data' | 'code' | 'settings' | 'credentials';
}

/** What a launch says about the needs of its server. It holds credentials, so it stays in memory. */
export interface Survey {
  /** With its complete environment. A runner such as `npx` may be replaced by the program that it installed. */
  launch: Required<CommandLaunch>;
  program: Program;
  state: State;
  /** The real folders that it takes for its own: the working folder, and the top of the repository around that. */
  workingFolders: string[];
  /** The top of that repository, if the server's code looks for it. */
  repositoryRoot?: string;
  caches: string[];
  named: Named[];
  hosts: string[];
  /** Absolute paths in the launch that are not there, as on a disk that is yet to be mounted. */
  missing: string[];
  /** Every word of the launch that could be a path and is not there. One that appears may explain a failed start. */
  absent: string[];
}

const settingsName = /config|settings|cert|(^|[^a-z])(ca|env)([^a-z]|$)|\.(pem|crt|ini|cfg|conf)$/i;

/** Finds the code, files and hosts that a launch needs, by reading it and its program. The server is not started. */
export async function surveyOf(given: CommandLaunch): Promise<Survey> {
  const cwd = given.cwd ?? homedir();
  refuseMissingFolder(cwd);
  // The service's own temp folder is out of sight.
  const env: Record<string, string> = { ...environmentFor({}), TMPDIR: '/tmp', ...given.env };
  const launch = { ...(await withoutRunner({ ...given, cwd, env })), cwd };
  const wrapper = unwrap(launch);
  const read = await withScriptSplit(wrapper?.launch ?? launch);
  const program = await Program.of({ ...read, env: { ...given.env, PATH: launch.env.PATH ?? '' } });
  const state = new State(program, launch.command);
  const words = wordsOf({ ...read, env: given.env });
  const namedIn = (word: Word): Named[] =>
    pathsIn(word, program.base)
      .filter((path) => !program.named.has(path) && !program.paths.has(path))
      .map((path) => namedAs(path, word.label, 'data'));
  const inLaunch = words.flatMap(namedIn);
  const besideScripts = [...program.besideScripts].map((path) =>
    namedAs(path, '', isFolder(path) || dataFile.test(path) ? 'data' : 'code'),
  );
  const besideCode = state.besideCode(realPath(cwd)).map((path) => namedAs(path, '', 'data'));
  const envFiles = envFilesOf(program, launch).map((path) => namedAs(path, '', 'settings'));
  // The file may be a whole project's, so only what this server asks for counts.
  const loaded = wordsInEnvFiles([...inLaunch, ...envFiles], [...inLaunch, ...besideScripts]).filter(({ label }) =>
    program.sources.some(({ variables }) => variables.has(label.toUpperCase())),
  );
  const base = realPath(program.base);
  const looksForRoot = program.sources.some(({ names }) => names.has('.git'));
  const repositoryRoot = foldersUpFrom(base).find(
    (folder) => looksForRoot && folder !== '/' && statOf(join(folder, '.git')),
  );
  // A wrapper may export a key.
  const scripts = wrapper ? [{ path: wrapper.script, isFolder: false, use: 'settings' } as const] : [];
  return {
    ...{ launch, program, state },
    missing: words
      .map(({ text }) => text)
      .filter((text) => /^\/[^\0\n]+$/.test(text) && !statOf(text) && !inLaunch.some(({ path }) => path === text)),
    absent: words
      .flatMap(({ text }) => (/^[^\0\n]+$/.test(text) ? resolve(cwd, text) : []))
      .filter((path) => !existsSync(path)),
    repositoryRoot,
    workingFolders: [...new Set([base, repositoryRoot ?? base])],
    caches: cachesOf(commandWords(read)),
    named: [...besideCode, ...besideScripts, ...inLaunch, ...loaded.flatMap(namedIn), ...envFiles, ...scripts],
    hosts: hostsIn([...words, ...loaded]),
  };
}

/**
 * Judges what a path holds from its name and from `label`, the flag or variable that gives it. `use` is the default.
 */
export function namedAs(path: string, label: string, use: Named['use']): Named {
  const name = basename(path);
  const isNewFolder = !statOf(path) && /(dir|directory|folder|root|home)$/i.test(label);
  if (isFolder(path) || isNewFolder) return { path, isFolder: true, isNew: isNewFolder, use };
  if (codeFile.test(name) || manifest.test(name) || (!name.includes('.') && (statOf(path)?.mode ?? 0) & 0o100))
    return { path, isFolder: false, use: 'code' };
  if (/\.(db|sqlite3?|duckdb|jsonl|csv|xlsx)$/.test(name) && !mentionsCredential(label))
    return { path, isFolder: false, use };
  if (envFile.test(name) || [label, name].some((text) => settingsName.test(text)))
    return { path, isFolder: false, use: 'settings' };
  // A server may renew a token, and save it.
  const isCredentials = mentionsCredential(label) || /token|secret|credential|\.key$/i.test(name);
  return { path, isFolder: false, use: isCredentials ? 'credentials' : use };
}

/** Libraries look in the working folder, and Python's also upwards from the code that calls it. */
function envFilesOf({ sources, base }: Program, { command }: CommandLaunch): string[] {
  const loaders = sources.filter(({ loadsEnv }) => loadsEnv);
  if (loaders.length === 0 && !/^bunx?$/.test(basename(command))) return [];
  const names = ['.env', ...loaders.flatMap((each) => [...each.names].filter((name) => /^\.env\.\w+$/.test(name)))];
  const nearest = (file: string, name: string): string[] =>
    foldersUpFrom(dirname(file))
      .map((folder) => join(folder, name))
      .filter(isFile)
      .slice(0, 1);
  const searching = loaders.filter(({ file, looksBeside }) => file.endsWith('.py') || looksBeside);
  return [
    ...new Set(names.flatMap((name) => [join(base, name), ...searching.flatMap(({ file }) => nearest(file, name))])),
  ].filter(isFile);
}

/**
 * A `.env` that the server loads is as much a part of its launch as its variables are, unless a guest could write it.
 */
function wordsInEnvFiles(files: Named[], lent: Named[]): Word[] {
  return files
    .filter(({ path }) => !lent.some((each) => each.isFolder && isInside(realPath(each.path), realPath(path))))
    .filter(({ path }) => envFile.test(basename(path)) && isFile(path))
    .flatMap(({ path }) => Object.entries(parseDotenv(textOf(path))))
    .map(([label, text]) => ({ label, text, mayBeBare: false }));
}
