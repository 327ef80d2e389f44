import { type Dirent, lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isInside } from '../../platform/system/is-inside.ts';
import { giveWay } from '../../platform/system/slices.ts';
import type { EnvMasking } from '../../platform/vault/types.ts';
import { Tree } from './changes/tree.ts';
import type { ChangeDetail } from './contract/changes.ts';
import type { Allowed } from './contract/dry-runs.ts';

const envName = /^\.env([._-].*)?$|\.env$|^\.(envrc|flaskenv|dev\.vars(\..+)?)$/i;
/** Such a file is published, and holds placeholders. */
const exampleName = /(^|[._-])(example|sample|template|tmpl|dist)([._-]|$)/i;
/** Large, and filled by tools. */
const passedOver = new Set(['.git', 'node_modules', '.venv', 'venv', 'site-packages', '__pycache__', '.tox', '.cache']);
/** Django's template keeps them as `.envs/.local/.postgres`. */
const envFolder = /\/\.envs(\/|$)/;
/** A shown folder may be huge, so it is searched only as deep as a repository's `apps/web/.env`. */
const SHOWN_DEPTH = 2;
const LARGEST_FILE = 1024 * 1024;
/** What an agent's own files may add, since each value costs the service time and memory. */
const AGENT_CHARACTERS = 256 * 1024;
/** File times advance in ticks, so a second write this soon after the first may leave the time as it was. */
const TICK_MILLISECONDS = 20;

const isEnvName = (name: string): boolean => envName.test(name) && !exampleName.test(name);

/** Nothing for what has gone, or what a command could not read either. Any other failure withholds the agent's text. */
function unlessOutOfReach<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG'].includes(code)) return undefined;
    throw error;
  }
}

/** Keeps a masking up with the `.env` files of a project, in the real folder and in the dry run. */
export class EnvFiles {
  readonly #known = new Map<string, { stamp: string; entries: Dirent[] }>();
  readonly #texts = new Set<string>();
  #agentCharacters = 0;

  constructor(
    readonly masking: EnvMasking,
    private readonly project: { root: string; hide: string[]; allowed: Allowed },
  ) {}

  /** `keptAt` is the folder that holds what the dry run has changed. */
  async lookAgain(keptAt: string): Promise<void> {
    const { root, hide, allowed } = this.project;
    const shown = (allowed.paths ?? []).flatMap((path) => unlessOutOfReach(() => realpathSync.native(path)) ?? []);
    const files = [...(await this.#filesIn(root)), ...shown.filter((path) => isEnvName(basename(path)))];
    for (const top of shown) {
      // Known credentials stay hidden inside a shown folder, and those are in folders with a dot.
      const isSearched = (folder: string): boolean =>
        !basename(folder).startsWith('.') && relative(top, folder).split('/').length <= SHOWN_DEPTH;
      files.push(...(await this.#filesIn(top, isSearched)));
    }
    for (const file of files) {
      const target = unlessOutOfReach(() => realpathSync.native(file));
      // Masking what no command can read would let an agent test guesses at it.
      if (target && !hide.some((hidden) => isInside(hidden, target)))
        this.#read(target, (text) => this.#learn(text, target === file || isInside(root, target)));
    }
    for (const file of await this.#filesIn(keptAt)) this.#read(file, (text) => this.#learnFromAgent(text));
  }

  /** A diff also shows what a file held when the dry run first changed it, which neither side need have now. */
  noteRemoved({ path, hunks }: ChangeDetail): void {
    if (!isEnvName(basename(path)) && !envFolder.test(`/${path}`)) return;
    const before = hunks.flatMap(({ lines }) => lines).filter((line) => !line.startsWith('+'));
    this.#learn(before.map((line) => line.slice(1)).join('\n'), true);
  }

  #learn(text: string, isReadable: boolean): void {
    if (this.#texts.has(text)) return;
    this.masking.learn(text, { isReadable });
    if (isReadable) this.#texts.add(text);
  }

  #learnFromAgent(text: string): void {
    if (this.#texts.has(text) || this.#agentCharacters + text.length > AGENT_CHARACTERS) return;
    this.#agentCharacters += text.length;
    this.#learn(text, true);
  }

  /** Follows no symlink, since the agent's could lead to any file. */
  #read(file: string, take: (text: string) => void): void {
    this.#whenChanged(file, () => {
      if (!statSync(file).isFile()) return [];
      const bytes = Buffer.concat([...new Tree(dirname(file)).chunks(basename(file), LARGEST_FILE)]);
      // Without these, the UTF-16 that PowerShell saves reads like any other file.
      take(String(bytes).replace(/^\uFFFD+|\0/g, ''));
      return [];
    });
  }

  async #filesIn(top: string, isSearched = (_folder: string): boolean => true): Promise<string[]> {
    const [folders, files] = [[top], [] as string[]];
    for (const folder of folders) {
      const holdsOnlyThose = envFolder.test(folder);
      const matters = (entry: Dirent): boolean =>
        entry.isDirectory()
          ? !passedOver.has(entry.name)
          : isEnvName(holdsOnlyThose ? `.env.${entry.name}` : entry.name);
      await giveWay();
      for (const entry of this.#whenChanged(folder, () =>
        readdirSync(folder, { withFileTypes: true }).filter(matters),
      )) {
        const path = join(folder, entry.name);
        if (!entry.isDirectory()) files.push(path);
        else if (isSearched(path)) folders.push(path);
      }
    }
    return files;
  }

  #whenChanged(path: string, read: () => Dirent[]): Dirent[] {
    const entries = unlessOutOfReach(() => {
      const stats = lstatSync(path);
      const [stamp, known] = [`${stats.ino} ${stats.ctimeMs} ${stats.size}`, this.#known.get(path)];
      if (stats.isSymbolicLink()) return [];
      if (known?.stamp === stamp) return known.entries;
      const isSettled = Date.now() - stats.ctimeMs > TICK_MILLISECONDS;
      const found = read();
      if (isSettled) this.#known.set(path, { stamp, entries: found });
      return found;
    });
    return entries ?? [];
  }
}
