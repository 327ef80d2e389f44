import type { ConflictReason } from '../contract/changes.ts';
import type { Difference } from './differences.ts';
import { type Entry, isSame } from './entry.ts';
import { gitFolderOf } from './git.ts';
import { isInUse } from './in-use.ts';
import type { Layer } from './layer.ts';
import type { Tree } from './tree.ts';

const SIDE_ENDING = /(?<=[^/])-(wal|shm|journal)$/;
/** An encrypted database has no header to know it by, and a new one has none yet. */
const DATABASE_ENDING = /\.(db|db3|sqlite3?)$/i;

/** A SQLite database and its side files, which make sense only together. */
export function filesOf(database: string): string[] {
  return [database, `${database}-wal`, `${database}-shm`, `${database}-journal`];
}

/** Without the shared index, which SQLite rebuilds. */
export function dataFilesOf(database: string): string[] {
  return filesOf(database).filter((path) => path !== `${database}-shm`);
}

/** The path itself, unless it is named like a side file. */
export function mainFileOf(path: string): string {
  return path.replace(SIDE_ENDING, '');
}

/** The database that a path belongs to, if any. `sides` are what the path has held, and is to hold. */
export async function databaseOf(
  path: string,
  sides: (Entry | undefined)[],
  trees: Tree[],
): Promise<string | undefined> {
  if (gitFolderOf(path) || sides.some((side) => side && side.kind !== 'file' && side.kind !== 'unreadable')) return;
  const main = mainFileOf(path);
  if (main === path) return sides.some((side) => side?.isDatabase) || isOpaque(path, sides) ? path : undefined;
  if (DATABASE_ENDING.test(main)) return main;
  for (const tree of trees) if ((await tree.entry(main))?.isDatabase) return main;
}

function isOpaque(path: string, sides: (Entry | undefined)[]): boolean {
  // A database is a whole number of pages.
  return DATABASE_ENDING.test(path) && sides.every((side) => (side?.bytes ?? 0) % 512 === 0);
}

/** An empty log is as good as none. */
export function holdsSameData(a: Entry | undefined, b: Entry | undefined): boolean {
  const isEmpty = (entry: Entry | undefined): boolean => !entry || entry.bytes === 0;
  return isSame(a, b) || (isEmpty(a) && isEmpty(b));
}

/** What stands against a database as a whole. Pages or a log of the owner's beside the dry run's would corrupt it. */
export async function conflictOfDatabase(
  { real, changed, bases, ownerEdits, isWholeCopy }: Layer,
  database: string,
  parts: Difference[],
): Promise<ConflictReason | undefined> {
  if (await isInUse(real, filesOf(database))) return 'database_in_use';
  if (parts.some(({ merged }) => merged)) return 'both_changed';
  for (const path of dataFilesOf(database)) {
    if (parts.some((part) => part.path === path)) continue;
    const now = await real.entry(path);
    if (isWholeCopy || bases.get(path)) {
      if (!holdsSameData(now, await changed.entry(path))) return 'both_changed';
    } else if (now?.bytes && (await ownerEdits.isEdited(real, path, now))) return 'both_changed';
  }
}
