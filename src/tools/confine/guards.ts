import { readdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { textOf } from './installs.ts';
import { isAbsence } from './paths.ts';

/** What must not be seen or changed inside a folder that is lent. */
export interface Guards {
  hidden: string[];
  readOnly: string[];
  /** Each repository's own folder, such as `.git`. */
  repositories: string[];
  /** False if the folder was too large to search, or has too much to guard. */
  isWhole: boolean;
}

const MOST_FOLDERS = 50_000;
/** bubblewrap takes 9,000 arguments, and is slow long before that. */
const MOST_GUARDS = 500;
const FOLDERS_AT_ONCE = 16;
const credentials = /^\.(ssh|gnupg|aws|azure|kube|docker|password-store|netrc|pgpass|git-credentials|npmrc|pypirc)$/;
/** Dependencies, and what an editor, a shell or git runs unasked. */
const code =
  /^(node_modules|site-packages|\.(husky|githooks|vscode|idea|direnv|envrc|claude|cursor|mcp\.json|pre-commit-config\.yaml))$/;
const keyFolders = [
  ['signing.key', 'store.sqlite'],
  ['config.yaml', 'SOUL.md', 'sessions'],
  ['config.yaml', 'plugin-data', 'plugins'],
];
const inRepository = ['config', 'config.worktree', 'commondir', 'gitdir'];

export async function guardsIn(root: string): Promise<Guards> {
  const guards: Guards = { hidden: [], readOnly: [], repositories: [], isWhole: true };

  /** Returns the folders in it that are still to be searched. */
  async function search(folder: string): Promise<string[]> {
    const entries = await readdir(folder, { withFileTypes: true }).catch((error) =>
      isAbsence(error) ? [] : Promise.reject(error),
    );
    const names = new Set(entries.map(({ name }) => name));
    // Sharelet's data and a profile of Hermes's may lie anywhere.
    const isPrivate = keyFolders.some((signs) => signs.every((name) => names.has(name)));
    if (isPrivate || names.has('pyvenv.cfg') || names.has('conda-meta')) {
      guards[isPrivate ? 'hidden' : 'readOnly'].push(folder);
      return [];
    }
    const isRepository = names.has('HEAD') && (names.has('commondir') || (names.has('objects') && names.has('refs')));
    if (isRepository) guardRepository(folder, names);
    return entries.flatMap((entry) => {
      const path = join(folder, entry.name);
      if (credentials.test(entry.name)) guards.hidden.push(path);
      else if (code.test(entry.name) || (entry.name === '.git' && entry.isFile())) guards.readOnly.push(path);
      else if (entry.isDirectory() && (!isRepository || /^(modules|worktrees)$/.test(entry.name))) return path;
      return [];
    });
  }

  function guardRepository(folder: string, names: Set<string>): void {
    guards.repositories.push(folder);
    guards.readOnly.push(...inRepository.filter((name) => names.has(name)).map((name) => join(folder, name)));
    if (!names.has('commondir')) guards[names.has('hooks') ? 'readOnly' : 'hidden'].push(join(folder, 'hooks'));
    for (const [, key, value = ''] of textOf(join(folder, 'config')).matchAll(
      /^\s*(hooksPath|path) *= *"?([^"\n]+)/gim,
    )) {
      const isFromTop = key !== 'path' && basename(folder) === '.git';
      guards.readOnly.push(resolve(isFromTop ? dirname(folder) : folder, value.trim()));
    }
  }

  const folders = [root];
  for (let done = 0; done < Math.min(folders.length, MOST_FOLDERS); ) {
    const batch = folders.slice(done, done + FOLDERS_AT_ONCE);
    done += batch.length;
    for (const found of await Promise.all(batch.map(search))) for (const folder of found) folders.push(folder);
  }
  if (guards.hidden.length > MOST_GUARDS)
    throw new Error(`${root} holds more than ${MOST_GUARDS} places to hide. Name a smaller folder.`);
  guards.isWhole = folders.length <= MOST_FOLDERS && guards.readOnly.length <= MOST_GUARDS;
  guards.readOnly.splice(MOST_GUARDS);
  return guards;
}
