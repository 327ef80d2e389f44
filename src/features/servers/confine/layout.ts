import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { canBeHidden, credentialPlaces, dataFolders } from '../../../platform/sandbox/hidden.ts';
import { toolchains } from '../../../platform/sandbox/installs.ts';
import { entriesOf, envFile, isFolder, realHome, realPath, statOf } from '../../../platform/sandbox/paths.ts';
import { systemView } from '../../../platform/sandbox/system.ts';
import { builtPath } from '../../../platform/system/install.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import type { Paths } from '../../../platform/system/paths.ts';
import { type Grant, type Lent, standInFor } from './grant.ts';
import { Guards } from './guards.ts';
import type { KeptFiles } from './kept-files.ts';
import type { Survey } from './survey.ts';
import { canMount, View } from './view.ts';

export interface LayoutOptions {
  survey: Survey;
  grant: Grant;
  keptFiles: KeptFiles;
  paths: Paths;
  /** The folder that this server keeps between starts, which holds its private home. */
  privateFolder: string;
  hide: string[];
  /** Other servers' scripts. */
  otherPrograms: string[];
  hasOverlays: boolean;
  note(text: string): void;
}

/** What a shell, a desktop or a package manager runs from the home folder. */
const codeInHome =
  `.profile .bash_profile .bash_login .bashrc .bash_aliases .bash_logout .zshenv .zprofile .zshrc .zlogin
  .gitconfig .vimrc .config .local .cache .npm .nvm .cargo .bun .deno .m2 .gradle bin go Library`.split(/\s+/);
const MOST_SIBLINGS = 300;

/** Which of the owner's files one process sees: its program and its grant, with guards inside those. */
export class Layout {
  readonly view = new View();
  /** Replacing or creating one of these outside would undo a guard, or go unseen inside. */
  readonly watched: string[] = [];
  /** The git repositories that it may write to. */
  readonly repositories: string[] = [];
  readonly guards: Guards[] = [];
  readonly #toHide: string[] = [];
  readonly #toProtect: string[] = [];

  private constructor(private readonly options: LayoutOptions) {}

  static async of(options: LayoutOptions): Promise<Layout> {
    const { survey, grant } = options;
    const { launch, program } = survey;
    const swapped = grant.paths.find(({ real }) => realPath(real) !== real);
    if (swapped) throw new Error(`${swapped.path} has just become a symlink.`);
    const layout = new Layout(options);
    const { view } = layout;
    const system = systemView();
    for (const mount of system) view.set(mount);
    for (const folder of new Set([homedir(), launch.cwd, ...survey.workingFolders].map(realPath))) {
      if (folder !== '/' && (folder === realHome() || !view.at(folder))) layout.standIn(folder);
    }
    layout.#showProgram();
    for (const folder of grant.paths.filter((each) => each.isFolder)) await layout.#showFolder(folder);
    layout.#addGuards();
    // Programs find a project's top, and so their state, by this mark. What it holds stays out of sight.
    const mark = survey.repositoryRoot && join(survey.repositoryRoot, '.git');
    if (mark && canMount && !view.access(mark)) view.set({ kind: 'hidden', path: mark, isFolder: isFolder(mark) });
    for (const file of grant.paths.filter((each) => !each.isFolder)) layout.#showFile(file);
    for (const path of [...layout.watched, ...grant.paths.map(({ real }) => real)]) {
      if (view.at(path)) view.pinFoldersAbove(path);
    }
    const links = system.filter(({ kind }) => kind === 'symlink');
    const spelled = [homedir(), launch.cwd, program.base, ...program.paths];
    for (const path of [...spelled, ...[...grant.paths, ...links].map((each) => each.path)]) view.link(path);
    return layout;
  }

  /** Shows a private folder in the place of a real one. */
  standIn(path: string, source = standInFor(this.options.privateFolder, path)): string {
    mkdirSync(source, { recursive: true, mode: 0o700 });
    this.view.set({ kind: 'write', path, source });
    return source;
  }

  #showProgram(): void {
    const { survey, hasOverlays } = this.options;
    const home = realHome();
    const paths = [...survey.program.paths].map(realPath).filter((path) => !isInside(path, home));
    for (const path of paths.sort()) if (!this.view.access(path)) this.view.set({ kind: 'read', path });
    for (const path of hasOverlays ? survey.caches.map(realPath) : []) this.view.set({ kind: 'overlay', path });
  }

  async #showFolder({ real: path, isWritable, isAllowed }: Lent): Promise<void> {
    if (isWritable) mkdirSync(path, { recursive: true });
    const guards = await Guards.in(path, isWritable);
    const { hidden, readOnly, repositories, isWhole } = guards;
    this.guards.push(guards);
    const mayWrite = isWritable && (isAllowed || isWhole);
    if (isWritable && !mayWrite) this.options.note(`${path} is read-only, since it is too large to search for code.`);
    this.view.set({ kind: mayWrite ? 'write' : 'read', path });
    this.watched.push(path);
    this.#toHide.push(...hidden);
    if (!mayWrite) return;
    this.#toProtect.push(...readOnly);
    this.repositories.push(...repositories);
  }

  #addGuards(): void {
    const { survey, grant, paths, hide, otherPrograms } = this.options;
    const { program, launch } = survey;
    const isLent = (path: string): boolean => grant.paths.some(({ real }) => isInside(real, path));
    // A `.env` beside a script is hidden. One that the server loads is in its grant instead.
    const envFiles = [...program.looseFolders]
      .flatMap((folder) =>
        entriesOf(folder)
          .filter(({ name }) => envFile.test(name))
          .map(({ name }) => join(folder, name)),
      )
      .filter((file) => !isLent(file));
    const hidden = [
      ...dataFolders(paths.dataDir),
      paths.stateDir,
      ...credentialPlaces(),
      ...hide.filter(canBeHidden),
      ...envFiles,
      ...this.#toHide,
    ];
    const code = [
      ...[...program.paths, ...program.looseFolders, ...otherPrograms, ...toolchains(), builtPath()],
      ...(launch.env.PATH ?? '').split(delimiter).filter((path) => path.startsWith('/')),
      ...codeInHome.map((name) => join(homedir(), name)),
      ...this.#toProtect,
    ];
    for (const path of new Set(hidden.map(realPath).sort())) this.#guard(path, 'hidden');
    for (const path of new Set(code.map(realPath).sort())) this.#guard(path, 'read');
  }

  #guard(path: string, kind: 'hidden' | 'read'): void {
    const access = this.view.access(path);
    const isOverruled = this.options.grant.paths.some(
      (each) => each.real === path && (each.isAllowed || !each.isFolder),
    );
    if (!access || isOverruled || (kind === 'read' && access === 'read')) return;
    this.watched.push(path);
    const stats = statOf(path);
    // Git would run the hooks of a folder that it does not have yet.
    if (!stats && !(path.endsWith('/hooks') && kind === 'hidden' && access === 'write')) return;
    this.view.set(kind === 'read' ? { kind, path } : { kind, path, isFolder: stats?.isDirectory() ?? true });
  }

  #showFile({ real: path, isWritable, isLinkOnly }: Lent): void {
    const stats = statOf(path);
    if (!isWritable || stats?.isFile() === false) {
      this.view.set({ kind: stats?.isSocket() ? 'write' : 'read', path });
      this.watched.push(path);
    } else if (!canMount) this.view.set({ kind: 'write', path, siblings: true });
    else if (this.view.access(path) !== 'write') this.#keepFile(path, isLinkOnly);
  }

  /** Programs replace a file by renaming a new one over it, which takes a folder around it that they can write to. */
  #keepFile(path: string, isLinkOnly: boolean): void {
    const { view } = this;
    const { grant, privateFolder, keptFiles } = this.options;
    const folder = dirname(path);
    const around = view.at(folder);
    let source = around?.kind === 'write' ? around.source : undefined;
    // The folder that all links share must not hold what only one of them is lent.
    const mustMount = isLinkOnly && source === standInFor(privateFolder, folder);
    const isInLentFolder = grant.paths.some((each) => each.isFolder && isInside(each.real, path));
    const siblings = view.access(folder) ? entriesOf(folder).map(({ name }) => join(folder, name)) : [];
    if (!source && !isInLentFolder && folder !== '/' && siblings.length <= MOST_SIBLINGS) {
      const ofLink = join(privateFolder, `link-${hashOf([folder, grant.paths]).slice(0, 12)}`);
      source = this.standIn(folder, isLinkOnly ? ofLink : undefined);
      const isKept = (sibling: string): boolean =>
        grant.paths.some(({ real }) => sibling === real || sibling.startsWith(`${real}-`));
      for (const each of siblings) if (!isKept(each) && !view.at(each)) view.set({ kind: 'read', path: each });
    }
    const mounted = keptFiles.keep(path, source, mustMount);
    for (const each of mounted) view.set({ kind: 'write', path: each });
    if (mounted.length > 0) this.watched.push(path, `${path}-wal`);
  }
}
