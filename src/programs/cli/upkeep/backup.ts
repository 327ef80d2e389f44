import { chmodSync, copyFileSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { openCore } from '../../../platform/core.ts';
import { appliedMigrations } from '../../../platform/store/migrations.ts';
import { exists } from '../../../platform/system/exists.ts';
import { type Paths, pathsIn } from '../../../platform/system/paths.ts';
import { removeTree } from '../../../platform/system/remove-tree.ts';
import { features } from '../../features.ts';

/** Makes `folder` a data folder that holds one moment of the store, with the vault, the keys and the features' files. */
export async function backUp(source: Paths, folder: string): Promise<{ dataDir: string; leftOut: string[] }> {
  const target = pathsIn(folder);
  if (!exists(source.database)) throw new Error(`There is nothing to back up in ${source.dataDir}.`);
  mkdirSync(target.dataDir, { recursive: true, mode: 0o700 });
  if (readdirSync(target.dataDir).length > 0) throw new Error(`${target.dataDir} is not empty. Name a new folder.`);

  // Built aside, so that a backup which was cut short cannot be taken for a whole one.
  const draft = pathsIn(join(target.dataDir, 'unfinished'));
  try {
    mkdirSync(draft.stateDir, { recursive: true, mode: 0o700 });
    copyStore(source.database, draft.database);
    // The store, then the vault, then the keys, so that nothing copied can lack what opens it.
    for (const ending of ['.sealed', '.key']) {
      for (const name of readdirSync(source.stateDir).filter((each) => each.endsWith(ending))) {
        copyFileSync(join(source.stateDir, name), join(draft.stateDir, name));
      }
    }
    await pauseAll(draft);
    const leftOut: string[] = [];
    for (const { upkeep } of features) leftOut.push(...((await (await upkeep?.())?.backUp?.(source, draft)) ?? []));
    renameSync(draft.stateDir, target.stateDir);
    return { dataDir: target.dataDir, leftOut };
  } finally {
    await removeTree(draft.dataDir);
  }
}

function copyStore(from: string, to: string): void {
  const db = new Database(from);
  try {
    appliedMigrations(db, features);
    db.prepare('VACUUM INTO ?').run(to);
    chmodSync(to, 0o600);
  } finally {
    db.close();
  }
}

/** A backup knows nothing of what was closed, revoked or used up after it, so it lends nothing until the owner has looked. */
async function pauseAll({ dataDir }: Paths): Promise<void> {
  const core = openCore(dataDir, features);
  await core.pause.set(true).finally(core.close);
}
