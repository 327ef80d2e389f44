import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pathsIn } from '../system/paths.ts';
import { resolved } from './hidden.ts';
import { entriesOf, isFile, isFolder, realHome, unlessAbsent } from './paths.ts';

const FIRST_PERSON = 1000;
const [FOLDERS_LISTED, FOLDERS_CHECKED] = [25, 400];
/** These are large, and hold what was installed. */
const notSearched = /^(node_modules|\.git|\.?venv|lib(32|64|exec)?|include|site-packages|__pycache__|Cellar)$/;

interface Account {
  uid: number;
  home: string;
}

function accounts(): Account[] {
  const lines = unlessAbsent(() => readFileSync('/etc/passwd', 'utf8').split('\n')) ?? [];
  return lines.map((line) => line.split(':')).map(([, , uid, , , home = '']) => ({ uid: Number(uid), home }));
}

/** `HOME`, and the account's own folder if that is another. */
export function ownHomes(): string[] {
  const own = accounts().filter(({ uid }) => uid === process.getuid?.());
  return [...new Set(resolved([realHome(), ...own.map(({ home }) => home)]))].filter((home) => home !== '/');
}

/** Where people's home folders are. */
export function homeFolders(): string[] {
  const ofPeople = accounts().filter(({ uid, home }) => (uid === 0 || uid >= FIRST_PERSON) && dirname(home) !== '/');
  // Accounts from a directory service are in no file, but their folders lie side by side.
  const shared = ownHomes()
    .map(dirname)
    .filter((parent) => /^(homes?|users)$/i.test(basename(parent)));
  const all = resolved(['/home', '/root', '/Users', ...shared, ...ofPeople.map(({ home }) => home)]);
  return [...new Set(all)].filter((path) => isFolder(path) && !/^\/(usr(\/local)?(\/s?bin)?)?$/.test(path));
}

/** Whether a folder holds the store and signing key of any Sharelet. */
export function isDataFolder(folder: string): boolean {
  const { signingKey, database } = pathsIn(folder);
  return isFile(signingKey) && isFile(database);
}

/** The data folders of any Sharelet near the top of a folder. This finds copies too, which no service has announced. */
export function dataFoldersIn(top: string): string[] {
  const folders = [top];
  for (let at = 0; at < Math.min(folders.length, FOLDERS_LISTED) && folders.length < FOLDERS_CHECKED; at++) {
    const folder = folders[at] as string;
    for (const entry of entriesOf(folder)) {
      if (entry.isDirectory() && !notSearched.test(entry.name)) folders.push(join(folder, entry.name));
    }
  }
  return folders.slice(0, FOLDERS_CHECKED).filter(isDataFolder);
}
