import Database from 'better-sqlite3';

export class FolderInUse extends Error {}

/** Takes SQLite's own file lock, which the system frees however the process ends. */
export function lockFolder(lockFile: string, waitMilliseconds = 250): () => void {
  const lock = new Database(lockFile, { timeout: waitMilliseconds });
  try {
    lock.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') {
      throw new FolderInUse('A Sharelet service is still using this data folder.');
    }
    throw error;
  }
  return () => lock.close();
}

export function waitUntilUnlocked(lockFile: string): void {
  lockFolder(lockFile, 30_000)();
}
