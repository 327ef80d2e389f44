import { dirname } from 'node:path';
import { missing, pathsNamedIn } from '../../../platform/sandbox/complaints.ts';
import { hiddenPaths, isHidden } from '../../../platform/sandbox/hidden.ts';
import { codeFile, envFile, isFolder, realHome, realPath, statOf } from '../../../platform/sandbox/paths.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import { allowanceLimits, type Blocked } from '../contract/confinement.ts';
import { namedAs } from './survey.ts';
import type { View } from './view.ts';

const unwritable = /EROFS|EBUSY|EXDEV|read-?only (file system|database)|resource busy|cross-device/i;
const TEXT_CHARACTERS = 16_000;

/** A failed start or call of a confined server. */
export interface Failure {
  /** What the server said as it failed. */
  text: string;
  hosts: string[];
  during: Blocked['during'];
  /** If given, only a path that stands in it is offered. */
  input?: string;
}

/** The kernel does not say which files it kept back, so a server's own complaints are checked against its view. */
export function blockedIn(
  { text, hosts, during, input }: Failure,
  view: View,
  cwd: string,
  dataDir: string,
): Blocked[] {
  const secret = hiddenPaths(dataDir, []);
  const found = new Map<string, Blocked>();
  const note = (kind: Blocked['kind'], target: string, isSafe: boolean): void =>
    void found.set(target, { kind, target, during, isOffered: isSafe && during !== 'run' });

  for (const host of hosts) note('hosts', host, true);
  for (const line of text.slice(-TEXT_CHARACTERS).split('\n')) {
    const isWrite = unwritable.test(line);
    for (const { given, path } of isWrite || missing.test(line) ? pathsNamedIn(line, cwd) : []) {
      const access = view.access(path);
      // A file that is not there was to be made, in a folder that is.
      const [kind, target] = statOf(path) ? [isWrite ? 'write' : 'read', path] : ['write', dirname(path)];
      const isCause = isWrite ? access !== 'write' : !access && (target === path || isOutOfSight(target, view));
      if (!isCause || !statOf(target) || (access && target === path && codeFile.test(path) && line.includes(' at ')))
        continue;
      const { use } = namedAs(target, '', 'data');
      const isCredentials = isHidden(target, secret) || use === 'credentials' || envFile.test(target);
      const isCode =
        kind === 'write' &&
        (codeFile.test(target) || /\/(node_modules|site-packages|\.git)(\/|$)|^\/(usr|etc)\b/.test(target));
      const isWide = isFolder(target) && [realHome(), dataDir].some((each) => isInside(target, realPath(each)));
      note(kind as Blocked['kind'], target, !isCredentials && !isCode && !isWide && (input?.includes(given) ?? true));
    }
  }
  return [...found.values()].slice(0, allowanceLimits.blocked);
}

/** A private folder stands in for some real ones, and a file that is missing there is just missing. */
function isOutOfSight(folder: string, view: View): boolean {
  return !view.access(folder) && !view.at(folder);
}
