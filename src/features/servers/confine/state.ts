import { lstatSync, mkdirSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { credentialPlaces } from '../../../platform/sandbox/hidden.ts';
import { installationOf, toolchains } from '../../../platform/sandbox/installs.ts';
import {
  codeFile,
  dataFile,
  entriesOf,
  envFile,
  foldersUpFrom,
  isFile,
  manifest,
  realHome,
  realPath,
  statOf,
} from '../../../platform/sandbox/paths.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import type { Program } from './program.ts';

/** Folders that many programs share, in which each has an entry of its own. */
const shared = [
  '.config',
  '.local/share',
  '.local/state',
  'Library/Application Support',
  'Documents',
  'Desktop',
  'Downloads',
];
/** Code mentions these for other reasons than its state, and other programs run or obey them. */
const notState =
  /^(\.(config|local|cache|git.*|hg|svn|npm|yarn|venv|idea|vscode.*|DS_Store|.*(rc|profile|login|env|history|ignore)|cargo|bun|deno|mcp\.json|codeium|windsurf)|git|go|npm|pip|uv|fish|Code|systemd|autostart|environment\.d|applications|fonts|bin|Library|node_modules|sharelet)$/;
/** No package ships with these. */
const alwaysState = /\.(jsonl|ndjson|db|sqlite3?|duckdb|log)$/;
/** An install writes its files within this time of each other. */
const INSTALL_MILLISECONDS = 10_000;
const MOST_NEW_FILES = 8;

/** Where a server keeps its state, judged from the names that its own code spells out. */
export class State {
  readonly #names: Set<string>;
  readonly #paths: Set<string>;
  readonly #inHome: Set<string>;
  readonly #inCwd: Set<string>;
  readonly #ownNames: Set<string>;
  readonly #looksInHome: boolean;

  constructor(
    private readonly program: Program,
    command: string,
  ) {
    const { sources } = program;
    const all = (key: 'names' | 'paths' | 'inHome' | 'inCwd'): Set<string> =>
      new Set(sources.flatMap((each) => [...each[key]]));
    [this.#names, this.#paths, this.#inHome, this.#inCwd] = [all('names'), all('paths'), all('inHome'), all('inCwd')];
    this.#looksInHome = sources.some(({ looksInHome }) => looksInHome);
    // A compiled program has no code to read, and is taken to use its own name.
    this.#ownNames = new Set(
      sources.length === 0 || basename(command).includes('mcp') ? [basename(command), `.${basename(command)}`] : [],
    );
  }

  /** Its data files beside its own code, which need not exist yet. */
  besideCode(cwd: string): string[] {
    const [existing, fresh] = [new Set<string>(), new Set<string>()];
    for (const { file, names, looksBeside } of this.program.sources) {
      const [root] = installationOf(file, cwd) ?? [];
      const isInstalled = root !== undefined || /\/(node_modules|(site|dist)-packages)\//.test(file);
      const folders = foldersUpFrom(dirname(file)).filter(
        (folder, index) => index === 0 || (root && isInside(root, folder)),
      );
      const installedAt = (statOf(file)?.ctimeMs ?? 0) + INSTALL_MILLISECONDS;
      for (const name of looksBeside ? [...names].filter(isDataName) : []) {
        const found = folders.map((folder) => join(folder, name)).find(isFile);
        const isState = !isInstalled || alwaysState.test(name) || (statOf(found ?? '')?.mtimeMs ?? 0) > installedAt;
        if (found && isState) existing.add(found);
        else if (!found && !/config|settings|mcp/i.test(name)) fresh.add(join(dirname(file), name));
      }
    }
    return [...existing, ...[...fresh].slice(0, MOST_NEW_FILES)];
  }

  /** What it keeps in a home folder: the real one, or the private one that stands in for it. */
  inHome(folder: string): string[] {
    const isOwn = (name: string): boolean =>
      this.#ownNames.has(name) ||
      (this.#looksInHome &&
        this.#names.has(name) &&
        (this.#inHome.has(name) || /^\.\w/.test(name) || isDataName(name)));
    const isOwnInShared = (name: string): boolean =>
      isOwn(name) || (this.#looksInHome && this.#names.has(name) && (this.#paths.has(name) || /\w[-_]\w/.test(name)));
    const found = [
      ...namesIn(folder).filter((name) => !shared.includes(name) && isOwn(name)),
      ...shared.flatMap((place) =>
        namesIn(join(folder, place))
          .filter(isOwnInShared)
          .map((name) => join(place, name)),
      ),
    ];
    const others = [...credentialPlaces(), ...toolchains()].map((path) => relative(realHome(), path));
    return found.filter((path) => !others.includes(path) && path !== '.nvm').map((path) => join(folder, path));
  }

  /** What it has made in a private folder under a name that its code has, whatever that name looks like. */
  madeIn(standIn: string): string[] {
    const isMade = (path: string): boolean =>
      isFile(path)
        ? Boolean(statOf(path)?.size)
        : entriesOf(path).some((each) => each.isFile() && statOf(join(path, each.name))?.size);
    const names = namesIn(standIn).filter(
      (name) => this.#names.has(name) && !shared.includes(name) && !ofProject(name),
    );
    return names.filter((name) => isMade(join(standIn, name)));
  }

  /** What it keeps in a working folder. */
  inWorkingFolder(folder: string): string[] {
    const isOwn = (name: string): boolean =>
      this.#names.has(name) &&
      !ofProject(name) &&
      (/^\.\w|.\.\w+$/.test(name) ||
        this.#inCwd.has(name) ||
        (this.#paths.has(name) && /^(data|db|state|storage)$|[-_](data|db)$/.test(name)));
    const credentials = credentialPlaces().map((path) => basename(path));
    return namesIn(folder)
      .filter((name) => isOwn(name) && !credentials.includes(name))
      .map((name) => join(folder, name));
  }
}

/** Whether state in a private folder can move to where the server would have made it. Only plain data ever does. */
export function isMovable(from: string, to: string): 'now' | 'later' | 'never' {
  if (lstatSync(to, { throwIfNoEntry: false })) return 'later';
  // A symlink on the way would lead out of the private folder.
  if (realPath(from) !== from) return 'never';
  const folders = [from].filter((path) => lstatSync(path).isDirectory());
  const files = folders.length > 0 ? [] : [from];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) (entry.isDirectory() ? folders : files).push(join(folder, entry.name));
  }
  const stats = files.map((path) => lstatSync(path));
  if (files.some((path) => codeFile.test(path)) || stats.some((each) => !each.isFile() || each.mode & 0o111))
    return 'never';
  return stats.some(({ size }) => size > 0) ? 'now' : 'later';
}

/** A database's log holds its latest rows, and moves with it. */
export async function moveOut(from: string, to: string): Promise<void> {
  mkdirSync(dirname(to), { recursive: true });
  const logs = ['-wal', '-journal'].filter((ending) => lstatSync(from + ending, { throwIfNoEntry: false })?.isFile());
  for (const ending of [...logs, '']) {
    // Copied beside its place first, so that a crash never leaves half of it there.
    const draft = `${to + ending}.moving-${Date.now()}`;
    await cp(from + ending, draft, { recursive: true, preserveTimestamps: true });
    await rename(draft, to + ending);
    await rm(from + ending, { recursive: true });
  }
}

/** What most projects have, and much code mentions. */
function ofProject(name: string): boolean {
  const usual =
    /^(README|LICEN[CS]E|CHANGELOG|CONTRIBUTING|AGENTS|CLAUDE)\b|^(src|lib|dist|build|tests?|index\.html|setup\.cfg|Cargo\.toml|\.(python-version|editorconfig|next|tox|\w+_cache))$/;
  return [usual, codeFile, manifest, envFile].some((pattern) => pattern.test(name));
}

function isDataName(name: string): boolean {
  return (
    dataFile.test(name) &&
    /^[\w.-]+\.\w+$/.test(name) &&
    /^\.?\w/.test(name) &&
    !manifest.test(name) &&
    !envFile.test(name)
  );
}

function namesIn(folder: string): string[] {
  return entriesOf(folder)
    .map(({ name }) => name)
    .filter((name) => !notState.test(name));
}
