import { readFileSync, statSync } from 'node:fs';
import Database from 'better-sqlite3';
import { messageOf } from '../contract/errors.ts';
import { exists } from '../system/exists.ts';
import type { Paths } from '../system/paths.ts';
import { FORMAT_VERSION } from './migrations.ts';

const KEY_BYTES = 32;

export const restoreFolder = ({ stateDir }: Paths): string =>
  `Put it back, or use a folder that "sharelet backup" made. To start afresh, move ${stateDir} away.`;

/**
 * What is wrong with the store or its signing key, if either is lost. Each is of no use without the other, and a new one
 * in its place would end every link, or forget every limit. It changes nothing.
 */
export function damageIn({ database, signingKey }: Paths): string | undefined {
  const hasKey = exists(signingKey);
  if (hasKey && Buffer.from(readFileSync(signingKey, 'utf8'), 'base64url').length !== KEY_BYTES) {
    return `${signingKey} is damaged, so no link works.`;
  }
  // SQLite would take an empty file for a new database, and delete its write-ahead log.
  const size = exists(database) ? statSync(database).size : undefined;
  if (!size) return hasKey ? `${database} is ${size === 0 ? 'empty' : 'missing'}.` : undefined;

  let db: Database.Database | undefined;
  try {
    db = new Database(database);
    // A later release may have other tables. The store refuses it in its own words.
    if ((db.pragma('user_version', { simple: true }) as number) > FORMAT_VERSION) return undefined;
    const hasLedger = db.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'ledger'").get() !== undefined;
    if (hasKey) return hasLedger ? undefined : `${database} has lost its tables.`;
    // The key is written after the store, so a first start that was cut short has signed nothing.
    const hasSigned = hasLedger && db.prepare('SELECT 1 FROM ledger').get() !== undefined;
    return hasSigned ? `${signingKey} is missing, so no link works.` : undefined;
  } catch (error) {
    return `${database} cannot be read: ${messageOf(error)}.`;
  } finally {
    db?.close();
  }
}
