import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir, hostname, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { builtPath } from '../../core/install.ts';
import { isInside } from '../../core/is-inside.ts';
import { hashOf } from '../../core/keys.ts';
import { credentialPlaces } from '../../sandbox/hidden.ts';
import type { Policy } from '../../sandbox/policy.ts';
import { systemView } from '../../sandbox/system.ts';
import type { Grant, Lent } from './grant.ts';
import { guardsIn } from './guards.ts';
import { textOf, toolchains } from './installs.ts';
import type { KeptFiles } from './kept-files.ts';
import { entriesOf, envFile, realHome, realPath, statOf } from './paths.ts';
import type { Survey } from './survey.ts';
import { View } from './view.ts';

export interface PolicyOptions {
  survey: Survey;
  grant: Grant;
  keptFiles: KeptFiles;
  /** The server's lasting folder, and one for this process alone. */
  privateFolder: string;
  scratch: string;
  /** Where a run's folder lies during its turn, and where the server finds it. */
  turns: { folder: string; shownAt: string };
  dataDir: string;
  hide: string[];
  /** Other servers' scripts. */
  otherPrograms: string[];
  hasOverlays: boolean;
  note(text: string): void;
}

export interface Prepared {
  policy: Policy;
  view: View;
  /** Replacing or creating one of these outside would undo a guard, or go unseen inside. */
  watched: string[];
  /** Those that it may write to. */
  repositories: string[];
}

/** What a shell, a desktop or a package manager runs from the home folder. */
const codeInHome =
  `.profile .bash_profile .bash_login .bashrc .bash_aliases .bash_logout .zshenv .zprofile .zshrc .zlogin
  .gitconfig .vimrc .config .local .cache .npm .nvm .cargo .bun .deno .m2 .gradle bin go Library`.split(/\s+/);
const MOST_SIBLINGS = 300;
const canMount = process.platform === 'linux';

/** The private folder that stands in for a real one. */
export function standInFor(privateFolder: string, real: string): string {
  return join(privateFolder, real === realHome() ? 'home' : `in-${hashOf(real).slice(0, 12)}`);
}

/** Lays out what one process sees, and makes the folders and files that this takes. */
export async function preparePolicy(options: PolicyOptions): Promise<Prepared> {
  const { survey, grant, keptFiles, privateFolder, scratch, turns, hasOverlays } = options;
  const { launch, program } = survey;
  const [home, cwd] = [realHome(), realPath(launch.cwd)];
  const view = new View();
  const watched: string[] = [];
  const repositories: string[] = [];
  const system = systemView();

  function standIn(path: string, source = standInFor(privateFolder, path)): string {
    mkdirSync(source, { recursive: true, mode: 0o700 });
    view.set({ kind: 'write', path, source });
    return source;
  }

  function showProgram(): void {
    const paths = [...program.paths].map(realPath).filter((path) => !isInside(path, home));
    for (const path of paths.sort()) if (!view.access(path)) view.set({ kind: 'read', path });
    for (const path of hasOverlays ? survey.caches.map(realPath) : []) view.set({ kind: 'overlay', path });
  }

  async function showFolder({
    real: path,
    isWritable,
    isAllowed,
  }: Lent): Promise<[hidden: string[], readOnly: string[]]> {
    if (isWritable) mkdirSync(path, { recursive: true });
    const guards = await guardsIn(path);
    const isCode =
      program.looseFolders.has(path) ||
      view.at(path)?.kind === 'read' ||
      /\/(node_modules|site-packages)(\/|$)|^\/(usr|etc)$/.test(path);
    const mayWrite = isWritable && (isAllowed || (guards.isWhole && !isCode));
    if (isWritable && !mayWrite) {
      options.note(
        `${path} is read-only, since it ${isCode ? "holds the server's own code" : 'is too large to search for code'}.`,
      );
    }
    view.set({ kind: mayWrite ? 'write' : 'read', path });
    if (!mayWrite) return [guards.hidden, []];
    repositories.push(...guards.repositories);
    watched.push(join(path, '.git'));
    return [guards.hidden, guards.readOnly];
  }

  function showFile({ real: path, isWritable, isLinks }: Lent): void {
    const isProgram =
      view.access(path) === 'read' && statOf(path) && /^\/usr\/(?!.*\/(node_modules|\w+-packages)\/)/.test(path);
    if (!isWritable || isProgram || statOf(path)?.isFile() === false) {
      view.set({ kind: statOf(path)?.isSocket() ? 'write' : 'read', path });
      watched.push(path);
    } else if (!canMount) view.set({ kind: 'write', path, siblings: true });
    else if (view.access(path) !== 'write') keepFile(path, isLinks);
  }

  /** Programs replace a file by renaming a new one over it, which takes a folder around it that they can write to. */
  function keepFile(path: string, isLinks: boolean): void {
    const folder = dirname(path);
    const inLentFolder = grant.paths.some((each) => each.isFolder && isInside(each.real, path));
    const siblings = view.access(folder) ? entriesOf(folder).map(({ name }) => join(folder, name)) : [];
    let source = (view.at(folder) as { source?: string } | undefined)?.source;
    // The folder that all links share must not hold what only one of them is lent.
    const isShared = isLinks && source === standInFor(privateFolder, folder);
    if (!source && !inLentFolder && folder !== '/' && siblings.length <= MOST_SIBLINGS) {
      source = standIn(
        folder,
        isLinks ? join(privateFolder, `link-${hashOf([folder, grant.paths]).slice(0, 12)}`) : undefined,
      );
      const kept = (sibling: string): boolean =>
        grant.paths.some(({ real }) => sibling === real || sibling.startsWith(`${real}-`));
      for (const sibling of siblings.filter((each) => !kept(each) && !view.at(each)))
        view.set({ kind: 'read', path: sibling });
    }
    const bound = keptFiles.keep(path, source, isShared);
    for (const each of bound) view.set({ kind: 'write', path: each });
    if (bound.length > 0) watched.push(path, `${path}-wal`);
  }

  function guard(path: string, kind: 'hidden' | 'read'): void {
    const access = view.access(path);
    const isLent = grant.paths.some(({ real, isAllowed, isFolder }) => real === path && (isAllowed || !isFolder));
    if (!access || isLent || (kind === 'read' && access === 'read')) return;
    watched.push(path);
    // Git would run the hooks of a folder that it does not have yet.
    if (!statOf(path) && !(path.endsWith('/hooks') && access === 'write')) return;
    view.set(kind === 'read' ? { kind, path } : { kind, path, isFolder: statOf(path)?.isDirectory() ?? true });
  }

  for (const mount of system) view.set(mount);
  const isSystem = (path: string): boolean => path === '/' || (view.at(path) !== undefined && path !== home);
  for (const folder of new Set([home, cwd, realPath(program.base)])) if (!isSystem(folder)) standIn(folder);
  showProgram();
  const [hidden, readOnly] = [[options.dataDir, ...credentialPlaces(), ...options.hide], [...options.otherPrograms]];
  for (const folder of grant.paths.filter((each) => each.isFolder)) {
    const [secret, code] = await showFolder(folder);
    hidden.push(...secret);
    readOnly.push(...code);
  }
  // Unless the server loads one, or it lies in a folder that is lent.
  const envFiles = [...program.looseFolders].flatMap((folder) =>
    entriesOf(folder)
      .filter(({ name }) => envFile.test(name))
      .map(({ name }) => join(folder, name)),
  );
  hidden.push(...envFiles.filter((file) => !grant.paths.some(({ real }) => isInside(real, file))));
  const searchPath = (launch.env.PATH ?? '').split(delimiter).filter((path) => path.startsWith('/'));
  readOnly.push(
    ...program.paths,
    ...searchPath,
    ...toolchains(),
    builtPath(),
    ...codeInHome.map((name) => join(home, name)),
  );
  for (const path of hidden.map(realPath).sort()) guard(path, 'hidden');
  for (const path of readOnly.map(realPath).sort()) guard(path, 'read');
  for (const file of grant.paths.filter((each) => !each.isFolder)) showFile(file);
  view.set({ kind: 'write', path: turns.shownAt, ...(turns.folder !== turns.shownAt && { source: turns.folder }) });
  for (const mount of [...watched, ...grant.paths.map(({ real }) => real)])
    if (view.at(mount)) view.pinFoldersAbove(mount);
  for (const path of [homedir(), launch.cwd, program.base, ...program.paths, ...grant.paths.map((each) => each.path)])
    view.link(path);
  for (const mount of system) if (mount.kind === 'symlink') view.link(mount.path);

  const env = { ...launch.env, ...(survey.caches.length > 0 && hasOverlays && offline) };
  if (canMount) {
    for (const [path, text] of Object.entries(systemFiles(repositories.length > 0, home))) {
      const [source, shownAt] = [join(scratch, hashOf(path)), view.access(path) ? realPath(path) : path];
      if (view.access(path) && isInside(home, path)) continue;
      writeFileSync(source, text);
      view.set({ kind: 'read', path: shownAt, source });
    }
  } else {
    // Nothing can be shown at another path, so the program is told where its private folders are.
    Object.assign(env, { HOME: standInFor(privateFolder, home), TMPDIR: standIn('/tmp', join(scratch, 'tmp')) });
  }
  const unixSockets = grant.paths.some(({ real }) => statOf(real)?.isSocket()) || !grant.paths.some(mayHoldSockets);
  const mounts = canMount ? view.mounts() : [...system, ...view.mounts()];
  return { policy: { mounts, cwd: launch.cwd, env, unixSockets, network: grant.network }, view, watched, repositories };
}

/** The caches are whole, since the server has run, and the registry's credentials are out of sight. */
const offline = { UV_OFFLINE: '1', UV_NO_SYNC: '1' };

/** Through one of the host's sockets, such as an SSH agent's or Docker's, a program could act outside. */
function mayHoldSockets({ real, isFolder }: Lent): boolean {
  const places = ['/tmp', '/var/tmp', '/run', tmpdir(), realHome()].map(realPath);
  const live = textOf('/proc/net/unix').match(/(?<= )\/.*$/gm) ?? [];
  return isFolder && (isInside('/run', real) || [...places, ...live].some((path) => isInside(real, path)));
}

/** What programs expect to find, with nothing in it about this computer but the user's own name. */
function systemFiles(needsGit: boolean, home: string): Record<string, string> {
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  const name = process.env.USER ?? 'user';
  return {
    '/etc/resolv.conf': 'nameserver 127.0.0.1\n',
    '/etc/hosts': `127.0.0.1 localhost ${hostname()}\n::1 localhost\n`,
    '/etc/nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
    '/etc/passwd': `${name}:x:${uid}:${gid}::${homedir()}:/bin/sh\n`,
    '/etc/group': `${name}:x:${gid}:\n`,
    ...(needsGit && { [join(home, '.gitconfig')]: gitIdentity(home) }),
  };
}

/** Commits keep their author. The rest of the owner's settings may hold tokens. */
function gitIdentity(home: string): string {
  const { stdout } = spawnSync('git', ['config', '--global', '--includes', '--get-regexp', '^user\\.(name|email)$'], {
    cwd: home,
    encoding: 'utf8',
  });
  const lines = Array.from(
    (stdout ?? '').matchAll(/^user\.(\w+) (.*)$/gm),
    ([, key, value]) => `${key} = ${JSON.stringify(value)}\n`,
  );
  return `[user]\n${lines.join('')}`;
}
