import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { findService } from '../../../platform/cli/connection.ts';
import { outdatedService } from '../../../platform/cli/outdated-service.ts';
import type { Client } from '../../../platform/contract/client.ts';
import { messageOf } from '../../../platform/contract/errors.ts';
import type { Finding } from '../../../platform/overview/contract/overview.ts';
import { overviewRoutes } from '../../../platform/overview/contract/routes.ts';
import { appliedMigrations, NewerFormat } from '../../../platform/store/migrations.ts';
import type { Paths } from '../../../platform/system/paths.ts';
import { SealedFile } from '../../../platform/vault/sealed-file.ts';
import { features } from '../../features.ts';
import { autostartFor } from './autostart.ts';

const LOW_DISK_MEGABYTES = 100;

export async function examine(paths: Paths): Promise<{ running: boolean; findings: Finding[] }> {
  const api = await findService(paths);
  const ofStore = await storeFindings(paths);
  const hasStore = ofStore.length === 0 && existsSync(paths.database);
  const findings = [
    ...folderFindings(paths),
    ...ofStore,
    ...(await featureFindings(paths, hasStore)),
    ...vaultFindings(paths),
    ...autostartFindings(paths),
    ...(api ? await serviceFindings(paths, api) : []),
  ];
  return { running: api !== undefined, findings };
}

function* folderFindings({ stateDir }: Paths): Iterable<Finding> {
  if (!existsSync(stateDir)) return;
  try {
    accessSync(stateDir, constants.R_OK | constants.W_OK);
  } catch {
    yield { problem: `You cannot write to ${stateDir}.`, remedy: 'Make your account its owner, or use --data-dir.' };
  }
  if (process.platform !== 'win32' && statSync(stateDir).mode & 0o077) {
    yield { problem: `Other accounts can open ${stateDir}.`, remedy: 'Close it to them with "chmod 700".' };
  }
  const { bavail, bsize } = statfsSync(stateDir);
  if (bavail * bsize < LOW_DISK_MEGABYTES * 2 ** 20) {
    yield {
      problem: `The disk that holds ${stateDir} has less than ${LOW_DISK_MEGABYTES} MB free.`,
      remedy: 'Free some space. Runs are refused while nothing can be saved.',
    };
  }
}

async function storeFindings(paths: Paths): Promise<Finding[]> {
  const { database } = paths;
  const { default: Database } = await import('better-sqlite3');
  try {
    new Database(':memory:').close();
  } catch {
    const problem = `SQLite's addon does not load in Node.js ${process.versions.node}.`;
    return [{ problem, remedy: 'Install Sharelet again with this Node.js. In a clone, "npm start" does that.' }];
  }
  const { damageIn, restoreFolder } = await import('../../../platform/store/damage.ts');
  const [damage, restore] = [damageIn(paths), restoreFolder(paths)];
  if (damage) return [{ problem: damage, remedy: restore }];
  if (!existsSync(database)) return [];
  try {
    const db = new Database(database);
    try {
      appliedMigrations(db, features);
      const verdict = db.pragma('quick_check(1)', { simple: true });
      if (verdict !== 'ok') throw new Error(String(verdict));
    } finally {
      db.close();
    }
  } catch (error) {
    if (error instanceof NewerFormat) return [{ problem: error.problem, remedy: 'Update Sharelet.' }];
    return [{ problem: `${database} cannot be read: ${messageOf(error)}.`, remedy: restore }];
  }
  return [];
}

async function featureFindings(paths: Paths, hasStore: boolean): Promise<Finding[]> {
  const found = features.map(async ({ upkeep }) => (await upkeep?.())?.findings?.(paths, hasStore) ?? []);
  return (await Promise.all(found)).flat();
}

function vaultFindings({ stateDir }: Paths): Finding[] {
  try {
    new SealedFile(stateDir);
    return [];
  } catch (error) {
    return [{ problem: 'Sharelet cannot start, as its secrets cannot be read.', remedy: messageOf(error) }];
  }
}

function autostartFindings(paths: Paths): Finding[] {
  if (autostartFor(paths).state() !== 'stale') return [];
  const problem = 'The start at login was set up with another Node.js or another copy of Sharelet.';
  return [{ problem, remedy: 'Run "sharelet autostart on".' }];
}

async function serviceFindings(paths: Paths, api: Client): Promise<Finding[]> {
  const outdated = await outdatedService(paths, api);
  return outdated ? [outdated] : api(overviewRoutes.findings);
}
