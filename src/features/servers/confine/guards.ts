import { readdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { textOf } from '../../../platform/sandbox/installs.ts';
import { isAbsence, statOf } from '../../../platform/sandbox/paths.ts';

const MOST_FOLDERS = 50_000;
/** bubblewrap takes 9,000 arguments, and is slow long before that. */
const MOST_GUARDS = 500;
const FOLDERS_AT_ONCE = 16;
/**
 * The topmost folders are searched before every call. A full search is repeated only after a multiple of the time that
 * it took.
 */
const TOP_FOLDERS = 16;
const TRUST_FACTOR = 40;
/** A disk's clock is coarse, so a folder that changed this lately may change again unnoticed. */
const SETTLED_MILLISECONDS = 20;
const credentials = /^\.(ssh|gnupg|aws|azure|kube|docker|password-store|netrc|pgpass|git-credentials|npmrc|pypirc)$/;
/** Dependencies, and what an editor, a shell or git runs unasked. */
const code =
  /^(node_modules|site-packages|\.(husky|githooks|vscode|idea|direnv|envrc|claude|cursor|mcp\.json|pre-commit-config\.yaml))$/;
/** Sharelet's data and a profile of Hermes's may lie anywhere, and are known by what they hold. */
const keyFolders = [
  ['signing.key', 'store.sqlite'],
  ['config.yaml', 'SOUL.md', 'sessions'],
  ['config.yaml', 'plugin-data', 'plugins'],
];
const inRepository = ['config', 'config.worktree', 'commondir', 'gitdir'];

/** What must not be seen or changed inside a folder that is lent. */
export class Guards {
  readonly hidden = new Set<string>();
  readonly readOnly = new Set<string>();
  /** Each repository's own folder, such as `.git`. */
  readonly repositories = new Set<string>();
  /** When each folder had last changed as it was searched, the shallowest first. */
  readonly #searched = new Map<string, number | undefined>();
  #trustedUntil = 0;
  #checking: Promise<boolean> | undefined;
  #hasGrown = false;

  private constructor(private readonly isWritable: boolean) {}

  /** In a folder that cannot be written to, only what is to be hidden is looked for. */
  static async in(root: string, isWritable: boolean): Promise<Guards> {
    const guards = new Guards(isWritable);
    await guards.#searchFrom([root]);
    if (guards.hidden.size > MOST_GUARDS) {
      throw new Error(`${root} holds more than ${MOST_GUARDS} places to hide. Name a smaller folder.`);
    }
    return guards;
  }

  /** False if the folder was too large to search, or has too much to guard. */
  get isWhole(): boolean {
    return this.#searched.size < MOST_FOLDERS && this.readOnly.size < MOST_GUARDS;
  }

  /** Whether something that needs a guard has appeared since the first search. */
  hasGrown(): Promise<boolean> {
    this.#checking ??= this.#check().finally(() => {
      this.#checking = undefined;
    });
    return this.#checking;
  }

  async #check(): Promise<boolean> {
    const [before, startedAt] = [this.hidden.size + this.readOnly.size, performance.now()];
    const isDue = startedAt > this.#trustedUntil;
    const changed: string[] = [];
    let looked = 0;
    for (const [folder, changedAt] of this.#searched) {
      if (++looked > TOP_FOLDERS && !isDue) break;
      if (looked % 1000 === 0) await setImmediate();
      const now = statOf(folder)?.mtimeMs;
      if (now === undefined) this.#searched.delete(folder);
      else if (now !== changedAt) changed.push(folder);
    }
    await this.#searchFrom(changed);
    if (isDue) this.#trustedUntil = performance.now() + TRUST_FACTOR * (performance.now() - startedAt);
    this.#hasGrown ||= this.hidden.size + this.readOnly.size > before;
    return this.#hasGrown;
  }

  async #searchFrom(folders: string[]): Promise<void> {
    for (let done = 0; done < folders.length; ) {
      const batch = folders.slice(done, done + FOLDERS_AT_ONCE);
      done += batch.length;
      for (const folder of (await Promise.all(batch.map((each) => this.#search(each)))).flat()) {
        if (this.#searched.has(folder) || this.#searched.size >= MOST_FOLDERS) continue;
        this.#searched.set(folder, undefined);
        folders.push(folder);
      }
    }
  }

  /** Returns the folders in it that are to be searched too. */
  async #search(folder: string): Promise<string[]> {
    const changedAt = statOf(folder)?.mtimeMs ?? 0;
    this.#searched.set(folder, Math.abs(Date.now() - changedAt) > SETTLED_MILLISECONDS ? changedAt : undefined);
    const entries = await readdir(folder, { withFileTypes: true }).catch((error) =>
      isAbsence(error) ? [] : Promise.reject(error),
    );
    const names = new Set(entries.map(({ name }) => name));
    const isPrivate = keyFolders.some((signs) => signs.every((name) => names.has(name)));
    if (isPrivate) this.hidden.add(folder);
    else if (names.has('pyvenv.cfg') || names.has('conda-meta')) this.#protect(folder);
    else {
      const isRepository = names.has('HEAD') && (names.has('commondir') || (names.has('objects') && names.has('refs')));
      if (isRepository && this.isWritable) this.#guardRepository(folder, names);
      return entries.flatMap((entry) => {
        const path = join(folder, entry.name);
        if (credentials.test(entry.name)) this.hidden.add(path);
        else if (code.test(entry.name) || (entry.name === '.git' && entry.isFile())) this.#protect(path);
        else if (entry.isDirectory() && (!isRepository || /^(modules|worktrees)$/.test(entry.name))) return path;
        return [];
      });
    }
    return [];
  }

  #guardRepository(folder: string, names: Set<string>): void {
    const isNew = !this.repositories.has(folder);
    this.repositories.add(folder);
    // A `commondir` that appears later is the server's doing, and is removed.
    for (const name of inRepository)
      if (names.has(name) && (isNew || name !== 'commondir')) this.#protect(join(folder, name));
    if (isNew && names.has('hooks')) this.#protect(join(folder, 'hooks'));
    else if (isNew && !names.has('commondir')) this.hidden.add(join(folder, 'hooks'));
    for (const [, key, value = ''] of textOf(join(folder, 'config')).matchAll(
      /^\s*(hooksPath|path) *= *"?([^"\n]+)/gim,
    )) {
      const isFromTop = key !== 'path' && basename(folder) === '.git';
      this.#protect(resolve(isFromTop ? dirname(folder) : folder, value.trim()));
    }
  }

  #protect(path: string): void {
    if (this.isWritable && this.readOnly.size < MOST_GUARDS) this.readOnly.add(path);
  }
}
