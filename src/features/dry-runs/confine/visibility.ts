import { dirname, join, resolve } from 'node:path';
import { Refusal } from '../../../platform/contract/errors.ts';
import {
  canBeHidden,
  credentialPlaces,
  dataFolders,
  hiddenPaths,
  isHidden,
  resolved,
} from '../../../platform/sandbox/hidden.ts';
import { textOf } from '../../../platform/sandbox/installs.ts';
import {
  foldersUpFrom,
  isFile,
  isFolder,
  linksOnTheWay,
  realHome,
  realPath,
  statOf,
} from '../../../platform/sandbox/paths.ts';
import { dataFoldersIn, homeFolders, isDataFolder, ownHomes } from '../../../platform/sandbox/personal.ts';
import { programFolders } from '../../../platform/sandbox/system.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import type { Allowed } from '../contract/dry-runs.ts';
import {
  type Cleaned,
  loadedBy,
  rulesAbove,
  settingsIn,
  settingsInToolchain,
  withoutLogins,
} from './settings-files.ts';
import { programsIn, toolFoldersOf, type Variables } from './tool-folders.ts';

/** `home` is a folder of the dry run's own in the real one's place, and `shown` is what the owner has named. */
export type Area = 'system' | 'tools' | 'shown' | 'root' | 'home' | 'hidden';

export interface VisibilityOptions {
  root: string;
  dataDir: string;
  hide: string[];
  allowed: Allowed;
  /** The owner's, whose `PATH` and toolchains count beside the service's. An agent's must not. */
  ownerVariables?: Variables;
}

const systemFolders = [
  ...programFolders,
  ...`/etc /snap /nix/var/nix/profiles /var/lib/snapd/snap /var/lib/dpkg /var/lib/rpm /var/lib/pacman`.split(' '),
];
/** Where in those a service's data may be put. */
const localFolders = ['/opt', '/usr/local'];

const isOpen = (area: Area | undefined): boolean => area !== undefined && area !== 'home' && area !== 'hidden';

/** What a dry run's commands can see. Whatever it does not name is not there. Worked out for each mount. */
export class Visibility {
  /** By real path, each folder before what it holds. The deepest one decides. */
  readonly areas = new Map<string, Area>();
  /** The symlinks through which these are commonly spelled. */
  readonly links = new Map<string, string>();
  /** Files of settings by real path, with what commands see in them. */
  readonly files: Cleaned = new Map();
  /** Real paths that hold credentials or Sharelet's data, in view or not. */
  readonly credentials: string[];

  constructor({ root, dataDir, hide, allowed, ownerVariables }: VisibilityOptions) {
    const [home, homes, people] = [realHome(), ownHomes(), homeFolders()];
    const variables = [process.env, ownerVariables ?? {}];
    const hidden = hiddenPaths(dataDir, hide);
    const named = (allowed.paths ?? []).filter((path) => !obstacleToShowing(path, { root, dataDir, hide }));
    const system = systemFolders.filter(isFolder);
    // A symlink could make a toolchain of someone's whole home folder.
    const isNarrow = (path: string): boolean =>
      canBeHidden(path) &&
      resolved([path]).every((real) => ![...homes, ...people].some((each) => isInside(real, each)));
    const known = [...homes.flatMap((each) => toolFoldersOf(each, variables)), ...hidden.except].filter(isNarrow);
    const complete = resolved([...system, ...known]).filter((path) => !/\/bin$/.test(path) || path.startsWith('/usr'));
    const isShown = (real: string): boolean => complete.some((folder) => isInside(folder, real));
    const repository = repositoryOf(root);
    const tools = [...known, ...programsIn(searchPath(home, variables), root, isShown), ...repository].filter(
      (path) => isNarrow(path) && !isHidden(realPath(path), hidden),
    );
    const toolFolders = resolved(tools).filter(isFolder);
    const otherData = resolved([...localFolders, ...named, root]).flatMap(dataFoldersIn);
    const never = resolved([...dataFolders(dataDir), ...otherData, ...hide.filter(canBeHidden)]);
    this.credentials = [...never, ...resolved([...credentialPlaces(), ...toolFolders.map((at) => join(at, '.env'))])];

    // Of two entries for one path, the later counts.
    const wanted: [string[], Area][] = [
      [resolved(tools).filter((path) => !otherData.some((data) => isInside(data, path))), 'tools'],
      [resolved(system), 'system'],
      [[...people, ...homes, ...this.credentials.filter(canBeHidden)], 'hidden'],
      [home === '/' ? [] : resolved([home]), 'home'],
      [resolved(named), 'shown'],
      [never, 'hidden'],
      [[root], 'root'],
    ];
    const byPath = new Map(wanted.flatMap(([paths, area]) => paths.map((path) => [path, area] as const)));
    for (const [path, area] of [...byPath].sort(([a], [b]) => (a < b ? -1 : 1))) {
      if (area === 'root' || area === 'home' || isOpen(area) !== this.shows(path)) this.areas.set(path, area);
    }

    const settings = new Map([
      ...settingsIn(home, variables, allowed.keys),
      // In what is shown they stay as they are, so that git finds them unchanged.
      ...[...rulesAbove(root, home)].filter(([path]) => !this.shows(path)),
      ...toolFolders.flatMap((folder) => [...settingsInToolchain(folder)]),
      ...repository
        .map((folder) => join(folder, 'config'))
        .filter(isFile)
        .map(cleanedRepositorySettings),
    ]);
    for (const [path, text] of settings) {
      const real = realPath(path);
      const isReplaced = !this.shows(real) || text !== textOf(real, 'latin1');
      const isAsItIs = isInside(root, real) || byPath.get(real) === 'shown';
      if (isReplaced && !isAsItIs && !isHidden(real, hidden)) this.files.set(real, text);
    }
    const loaded = loadedBy(settings, home);
    for (const real of resolved(loaded)) {
      if (this.around(real) === 'home' && !this.files.has(real)) this.files.set(real, '');
    }
    const spelled = [...system, ...tools, ...named, ...settings.keys(), ...loaded, process.env.HOME ?? home];
    for (const [path, target] of [...spelled, ownerVariables?.PWD ?? root].flatMap(linksOnTheWay)) {
      if (!this.shows(dirname(path))) this.links.set(path, target);
    }
  }

  around(real: string): Area | undefined {
    return this.areas.get(foldersUpFrom(real).find((folder) => this.areas.has(folder)) ?? '');
  }

  shows(real: string): boolean {
    return isOpen(this.around(real));
  }

  /** Whether a path is there outside and not inside, and is something that the owner may want to show. */
  isWorthShowing(real: string): boolean {
    if (this.shows(real) || this.files.has(real) || !statOf(real) || !canBeHidden(real)) return false;
    const isSecret = this.credentials.some((secret) => isInside(secret, real));
    return !isSecret && !foldersUpFrom(real).some(isDataFolder);
  }
}

function searchPath(home: string, variables: Variables[]): string[] {
  const given = variables.flatMap(({ PATH = '' }) => PATH.split(':'));
  // WSL adds all of Windows's, which are slow to read and cannot run inside.
  const usable = given.filter((folder) => folder.startsWith('/') && !/^\/mnt\/[a-z]\//.test(folder));
  return [...usable, dirname(process.execPath), join(home, '.local/bin'), join(home, 'bin')].filter(isFolder);
}

/** The git data of a worktree or a submodule, if it names this folder in return. The `.git` file alone proves nothing. */
function repositoryOf(root: string): string[] {
  const named = /^gitdir: (.+)/.exec(textOf(join(root, '.git')))?.[1];
  const own = named && realPath(resolve(root, named));
  if (!own || isInside(root, own)) return [];
  const pathIn = (text: string): string => realPath(resolve(own, text.trim()));
  if (pathIn(textOf(join(own, 'gitdir'))) === join(root, '.git')) return [pathIn(textOf(join(own, 'commondir')))];
  return pathIn(/^\s*worktree = (.+)/m.exec(textOf(join(own, 'config')))?.[1] ?? '') === root ? [own] : [];
}

function cleanedRepositorySettings(file: string): [string, string] {
  return [file, withoutLogins(textOf(file, 'latin1'))];
}

type Showing = Pick<VisibilityOptions, 'root' | 'dataDir' | 'hide'>;

function obstacleToShowing(path: string, { root, dataDir, hide }: Showing): string | undefined {
  const real = realPath(path);
  const isAmong = (folders: string[]): boolean => resolved(folders).some((folder) => isInside(folder, real));
  if (!isFile(real) && !isFolder(real)) return 'there is no such file or folder';
  if (/^\/((dev|proc|sys|run(?!\/media\/))(\/.*)?|tmp|var(\/tmp)?|)$/.test(real)) return 'a dry run has its own';
  if (isAmong(dataFolders(dataDir)) || foldersUpFrom(real).some(isDataFolder)) return "it is Sharelet's own data";
  if (isAmong(hide.filter(canBeHidden))) return 'it is hidden from this dry run';
  if (isInside(root, real)) return 'it lies in the folder, which is in view already';
  // A change to the project could point it elsewhere.
  if (linksOnTheWay(path).some(([link]) => isInside(root, link))) return `it is a symlink in the folder. Name ${real}`;
}

export function refuseUnlessShowable(paths: string[], showing: Showing): void {
  for (const path of paths) {
    const obstacle = obstacleToShowing(path, showing);
    if (obstacle) throw new Refusal('invalid_request', `${path} cannot be shown: ${obstacle}.`);
  }
}
