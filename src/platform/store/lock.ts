import { statSync } from 'node:fs';
import Database from 'better-sqlite3';
import { messageOf } from '../contract/errors.ts';
import { codeOf, exists } from '../system/exists.ts';

const WATCH_MILLISECONDS = 500;

export class FolderInUse extends Error {}

/** Takes SQLite's own file lock, which the system frees however the process ends. */
export function lockFolder(lockFile: string, waitMilliseconds = 250): () => void {
  let lock: Database.Database | undefined;
  try {
    lock = new Database(lockFile, { timeout: waitMilliseconds });
    lock.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    lock?.close();
    if (codeOf(error) === 'SQLITE_BUSY') throw new FolderInUse('A Sharelet service is still using this data folder.');
    if (codeOf(error) === 'SQLITE_NOTADB') throw new Error(`${lockFile} is damaged. It holds nothing, so delete it.`);
    if (codeOf(error) === 'SQLITE_FULL') throw error;
    throw new Error(`Sharelet cannot lock ${lockFile}: ${messageOf(error)}. Check that you can write to its folder.`);
  }
  return () => lock.close();
}

/** Whether a service still holds the lock after that long. It only reads, so it works in a read-only folder. */
export function staysLocked(lockFile: string, milliseconds: number): boolean {
  if (!exists(lockFile)) return false;
  const reader = new Database(lockFile, { readonly: true, timeout: milliseconds });
  try {
    reader.pragma('schema_version');
    return false;
  } catch (error) {
    return codeOf(error) === 'SQLITE_BUSY';
  } finally {
    reader.close();
  }
}

/** Resolves once the lock is no longer at its path. No command can find the service then, and a second could start. */
export function whenLockIsLost(lockFile: string): Promise<void> {
  const { ino } = statSync(lockFile);
  return new Promise((resolve) => {
    setInterval(() => {
      try {
        if (statSync(lockFile, { throwIfNoEntry: false })?.ino !== ino) resolve();
      } catch {
        // A look that failed says nothing about the file.
      }
    }, WATCH_MILLISECONDS).unref();
  });
}
