import { basename, dirname, join } from 'node:path';
import { credentialPlaces, hiddenPaths, isHidden } from '../../../platform/sandbox/hidden.ts';
import { isOwnData, linksOnTheWay, realHome, realPath, statOf } from '../../../platform/sandbox/paths.ts';
import type { NetworkRules } from '../../../platform/sandbox/policy.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import type { Paths } from '../../../platform/system/paths.ts';
import type { Allowances, ConfinementHold } from '../contract/confinement.ts';
import type { Scope } from '../toolbox.ts';
import { holdFor } from './holds.ts';
import { hostsIn, pathsIn } from './names.ts';
import { type Named, namedAs, type Survey } from './survey.ts';

/** One path that a process is lent. */
export interface Lent extends Pick<Named, 'path' | 'isFolder'> {
  real: string;
  isWritable: boolean;
  hasSecrets: boolean;
  /** The owner has allowed this very path, which overrules a guard on it. */
  isAllowed: boolean;
  /** Only this link's rules name it. */
  isLinkOnly: boolean;
}

/** All that one process is lent beyond its program. Links with equal grants share a process. */
export interface Grant {
  paths: Lent[];
  network: NetworkRules;
  /** Set if the owner must decide something first. */
  hold?: ConfinementHold;
}

export interface GrantOptions {
  server: string;
  survey: Survey;
  allowed: Allowances;
  paths: Paths;
  /** What the link lends. An agent's call has no link, and so no scope. */
  scope: Scope | undefined;
  mayWriteFolders: boolean;
  /** The folders that any open link lends. */
  linkFolders: string[];
  privateFolder: string;
}

const dependencies = /\/(node_modules|site-packages)(\/|$)|^\/(usr|etc|opt)$/;
/** A package that is installed for the whole system may still keep its state beside itself. */
const systemFile = /^\/usr\/(?!.*\/(node_modules|\w+-packages)\/|local\/var\/)/;

/** Joins what the launch names, what the link names and what the owner has allowed or hidden. */
export function grantOf(options: GrantOptions): Grant {
  const { server, survey, allowed, paths, scope, mayWriteFolders, linkFolders } = options;
  const { program, launch } = survey;
  const home = realHome();
  const credentials = hiddenPaths(paths.stateDir, []);
  const decided = [...allowed.read, ...allowed.write, ...allowed.hide].map(realPath);
  const lent = new Map<string, Lent>();
  const undecided = { home: new Set<string>(), credentials: new Set<string>(), state: new Set<string>() };
  const around = (real: string): Lent | undefined => [...lent.values()].find((each) => isInside(each.real, real));

  // A new file beside a script can take the place of a module that it imports.
  const isCodeFolder = (real: string): boolean =>
    program.looseFolders.has(real) || program.paths.has(real) || dependencies.test(real);

  // A guest who can write in a folder can put a symlink there, in the place of something else that is named.
  const namedFolders = survey.named.filter(({ isFolder }) => isFolder).map(({ path }) => path);
  const writable = [...namedFolders, ...allowed.write, ...linkFolders];
  const mayBePlanted = (path: string): boolean =>
    linksOnTheWay(path).some(([link]) =>
      writable
        .map(realPath)
        .some(
          (folder) => isInside(folder, dirname(link)) && !isInside(folder, realPath(path)) && !isInside(folder, home),
        ),
    );

  function lend({ path, isFolder, isNew, use }: Named, isLinkOnly: boolean): void {
    const real = realPath(path);
    const isSecret = isHidden(real, credentials) || real === realPath(paths.dataDir);
    if (mayBePlanted(path) || isOwnData(real, paths) || allowed.hide.some((hidden) => isInside(realPath(hidden), real)))
      return;
    // A server must read its own key file, but a link that names one needs the owner's word.
    if (isSecret ? isFolder || isLinkOnly : isFolder && isInside(real, home)) {
      // One allowance inside it is an answer too: the owner has chosen that part.
      const isDecided = decided.some((each) => isInside(real, each) || (each !== home && isInside(each, real)));
      if (!isDecided) undecided[isSecret ? 'credentials' : 'home'].add(real);
      return;
    }
    const mayWrite = isFolder ? mayWriteFolders && !isCodeFolder(real) : !(systemFile.test(real) && statOf(real));
    const isWritable = mayWrite && !isSecret && use !== 'settings' && use !== 'code';
    const outer = around(real);
    const hasSecrets = isSecret || use === 'settings' || use === 'credentials';
    if (outer && !hasSecrets && (outer.isWritable || !isWritable)) return;
    // A folder that has been moved away is not made again, as it would look empty.
    if (statOf(real) || (isWritable && (!isFolder || isNew)))
      lent.set(real, { path, real, isFolder, isWritable, hasSecrets, isAllowed: false, isLinkOnly });
  }

  for (const named of survey.named) lend(named, false);
  for (const path of [...allowed.read, ...allowed.write]) {
    const [real, { isFolder, use }] = [realPath(path), namedAs(path, '', 'data')];
    const isWritable = allowed.write.includes(path);
    const hasSecrets = use === 'settings' || use === 'credentials' || isHidden(real, credentials);
    // An allowance only adds, so that taking one back never loosens. Guards hide dotted names, which this may show.
    const isNeedless = !isWritable && around(real)?.isWritable && (lent.has(real) || !basename(real).startsWith('.'));
    if (isNeedless || mayBePlanted(path) || isOwnData(real, paths) || !(statOf(real) || isWritable)) continue;
    lent.set(real, { path, real, isFolder, isWritable, hasSecrets, isAllowed: true, isLinkOnly: false });
  }
  const answered = [...decided, ...lent.keys()];
  for (const path of stateOf(options)) {
    const real = realPath(path);
    if (!answered.some((each) => isInside(each, real) || isInside(real, each))) undecided.state.add(path);
  }

  const values = (scope?.values ?? []).map((text) => ({ text, label: '', mayBeBare: false }));
  for (const path of scope?.folders ?? []) lend({ path, isFolder: true, use: 'data' }, true);
  // A fixed "/" is more often a path inside some service than this computer's whole disk.
  const inValues = values.flatMap((word) => pathsIn(word, launch.cwd)).filter((path) => basename(path) !== '');
  for (const path of inValues) lend(namedAs(path, '', 'data'), true);

  const isPublicOpen = allowed.network === 'public';
  const named = isPublicOpen ? [...survey.hosts, ...(scope?.hosts ?? []), ...hostsIn(values)] : [];
  const hosts = allowed.network === 'none' ? [] : [...new Set([...allowed.hosts, ...named])].sort();
  const [reason, open] = Object.entries(undecided).find(([, found]) => found.size > 0) ?? [];
  return {
    paths: [...lent.values()].sort((a, b) => (a.real < b.real ? -1 : 1)),
    network: { isPublicOpen, hosts },
    hold: open && holdFor(server, { reason: reason as keyof typeof undecided, paths: [...open] }),
  };
}

/** What the server seems to keep among the owner's files, and would find empty in its private folders. */
function stateOf({ survey: { program, state, workingFolders }, paths, privateFolder }: GrantOptions): string[] {
  const home = realHome();
  const credentials = credentialPlaces();
  const doubled = [home, ...workingFolders]
    .flatMap((folder) => state.madeIn(standInFor(privateFolder, folder)).map((name) => join(folder, name)))
    .filter((path) => statOf(path) && !credentials.includes(path));
  const isProgram = (path: string): boolean =>
    [...program.paths].some((each) => isInside(each, path) || isInside(path, each));
  const holdsOurs = (path: string): boolean =>
    [...workingFolders, realPath(paths.stateDir)].some((each) => isInside(realPath(path), each));
  return [
    ...state.inHome(home),
    ...workingFolders.flatMap((folder) => state.inWorkingFolder(folder)),
    ...doubled,
  ].filter((path) => !isProgram(path) && !holdsOurs(path));
}

/** The private folder that stands in for a real one. */
export function standInFor(privateFolder: string, real: string): string {
  return join(privateFolder, real === realHome() ? 'home' : `in-${hashOf(real).slice(0, 12)}`);
}
