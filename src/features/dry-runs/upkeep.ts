import { execFile } from 'node:child_process';
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Database from 'better-sqlite3';
import { messageOf } from '../../platform/contract/errors.ts';
import type { Finding } from '../../platform/overview/contract/overview.ts';
import { codeOf, exists } from '../../platform/system/exists.ts';
import type { Paths } from '../../platform/system/paths.ts';
import { removeTree } from '../../platform/system/remove-tree.ts';
import { stampOf } from './changes/entry.ts';
import { Tree } from './changes/tree.ts';
import { chooseConfinement } from './confine/probe.ts';
import { missingFiles, missingRoot, startAfresh } from './damage.ts';
import { type Places, placesOf } from './places.ts';
import { type DryRunRecord, readRecords } from './records.ts';

const COPY_ATTEMPTS = 3;

function recordsIn({ database }: Paths): DryRunRecord[] {
  const db = new Database(database);
  try {
    if (db.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'dry_runs'").get()) return readRecords(db);
    // Only the service migrates a store, and it has not opened this one since the update.
    const saved = db.prepare<[], string>("SELECT value FROM settings WHERE name = 'dry-runs'").pluck().get();
    return JSON.parse(saved ?? '[]');
  } finally {
    db.close();
  }
}

/** Copies the work of each dry run that the target's store names. */
export async function backUp(source: Paths, target: Paths): Promise<string[]> {
  const leftOut: string[] = [];
  for (const record of recordsIn(target)) {
    const [from, to] = [placesOf(source, record.id), placesOf(target, record.id)];
    try {
      const damage = missingFiles(record, from);
      if (damage) throw new Error(damage.problem);
      await copyOneMoment(from, to);
    } catch (error) {
      await removeTree(to.folder);
      const cause = (error as { stderr?: string }).stderr?.split('\n')[0] || messageOf(error);
      leftOut.push(`The changes of the dry run of ${record.root} are not in it. ${cause}`);
    }
  }
  return leftOut;
}

/** A copy counts only if no file changed while it was made. That also shows that no command swapped in a symlink. */
async function copyOneMoment(from: Places, to: Places): Promise<void> {
  // An overlay marks deletions with devices and extended attributes, and cp is silent about those unless they are named.
  const flags =
    process.platform === 'darwin' ? ['-RPp'] : ['-RP', '--preserve=mode,timestamps,links,xattr', '--reflink=auto'];
  for (let attempt = 0; attempt < COPY_ATTEMPTS; attempt++) {
    await removeTree(to.folder);
    mkdirSync(to.folder, { recursive: true, mode: 0o700 });
    const before = await stampsOfWork(from);
    const copied = promisify(execFile)('cp', [...flags, ...workIn(from), to.folder]);
    const failure = await copied.then(
      () => undefined,
      (error) => error,
    );
    if (before !== (await stampsOfWork(from))) continue;
    if (failure && workIn(from).length > 0) throw failure;
    // Opening the backup must not write to the real folder, as recovery from a crash would.
    const open = join(to.journal, 'open.json');
    if (exists(open)) renameSync(open, join(to.journal, 'partial.json'));
    return;
  }
  throw new Error('Its commands keep changing them. Back up again once they have ended.');
}

/** Not its `/tmp` and its writes to the home folder, which are never applied. */
function workIn({ upper, copy, original, stamps, bases, names, written, discarded, journal }: Places): string[] {
  return [upper, copy, original, stamps, bases, `${bases}-wal`, names, written, discarded, journal].filter(exists);
}

async function stampsOfWork(places: Places): Promise<string> {
  const tree = new Tree(places.folder);
  const stamps: string[] = [];
  for (const top of workIn(places).map((path) => path.slice(places.folder.length + 1))) {
    for (const { path } of [{ path: top }, ...(await tree.walk(top))])
      stamps.push(`${path} ${stampOf(tree.stat(path))}`);
  }
  return stamps.join('\n');
}

/** What keeps a dry run from working. */
export async function findings(paths: Paths, hasStore: boolean): Promise<Finding[]> {
  const found: (Finding | undefined)[] = [];
  for (const record of hasStore ? recordsIn(paths) : []) {
    const places = placesOf(paths, record.id);
    try {
      found.push(missingRoot(record) ?? missingFiles(record, places) ?? (await faultOf(record, places)));
    } catch (error) {
      found.push({
        problem: `The dry run of ${record.root} cannot be read: ${messageOf(error)}.`,
        remedy: startAfresh(record),
      });
    }
  }
  return found.filter((finding) => finding !== undefined);
}

async function faultOf({ id, root, confinement }: DryRunRecord, places: Places): Promise<Finding | undefined> {
  if (exists(places.bases)) checkBases(places.bases);
  for (const folder of [root, places.upper, places.copy, places.original].filter(exists)) new Tree(folder).list('');
  if (exists(join(places.journal, 'partial.json'))) {
    return {
      problem: `An apply to ${root}, or its undo, was cut short and is half done.`,
      remedy: `Finish it with "sharelet ghost apply --id ${id}", or take it back with "sharelet ghost undo --id ${id}".`,
    };
  }
  if (confinement === 'unconfined') return undefined;
  const { fallback } = await chooseConfinement(
    root,
    join(places.folder, `probe-${process.pid}`),
    confinement !== 'overlay',
  );
  const obstacles = confinement === 'overlay' ? ['no_sandbox', 'no_overlay', 'nested_mount'] : ['no_sandbox'];
  if (!fallback || !obstacles.includes(fallback.reason)) return undefined;
  const remedy =
    fallback.reason === 'no_sandbox'
      ? ''
      : ` "sharelet ghost on --copy --id ${id}" makes it a copy with the same changes.`;
  return { problem: `The dry run of ${root} cannot run commands.`, remedy: fallback.detail + remedy };
}

function checkBases(file: string): void {
  const db = new Database(file, { timeout: 0 });
  try {
    const verdict = db.pragma('quick_check(1)', { simple: true });
    if (verdict !== 'ok') throw new Error(String(verdict));
  } catch (error) {
    // The service holds the lock only of one that it could open.
    if (codeOf(error) !== 'SQLITE_BUSY') throw error;
  } finally {
    db.close();
  }
}
