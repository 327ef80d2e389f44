import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { mountBelow, readMounts } from '../../../platform/sandbox/mount-table.ts';
import { bareSandbox, failureOf, sandboxObstacle, tryCommand } from '../../../platform/sandbox/probe.ts';
import { builtPath } from '../../../platform/system/install.ts';
import { removeTree } from '../../../platform/system/remove-tree.ts';
import { opacityOf } from '../changes/opaque.ts';
import type { Confinement, DryRun } from '../contract/dry-runs.ts';

export interface Choice extends Pick<DryRun, 'fallback'> {
  confinement: Confinement;
  /** Whether the rest of the system can be shown through overlays. */
  hasOverlays: boolean;
}

const run = promisify(execFile);
const passing = new Set(['EMFILE', 'ENFILE', 'ENOMEM', 'EAGAIN', 'ENOSPC', 'EIO']);
const REMADE = '.sharelet-probe';
const noRenames: DryRun['fallback'] = {
  reason: 'folder_rename',
  detail:
    'Programs could not rename folders in an overlay here. That needs seccomp notifications and the package koffi.',
};

/** The best that works here, found by trying it. `scratch` is on the disk that will hold the changes. */
export async function chooseConfinement(root: string, scratch: string, wantsCopy: boolean): Promise<Choice> {
  const noSandbox = sandboxObstacle({ network: false });
  if (process.platform === 'darwin')
    return unconfinedFor(await noSandbox) ?? { confinement: 'clone', hasOverlays: false };
  const trial = tryOverlay(root, scratch);
  const renameTrial = tryCommand([
    ...bareSandbox,
    '--dev',
    '/dev',
    process.execPath,
    builtPath('children/rename-probe.js'),
  ]);
  const [unconfined, noOverlay, noWatch, inFolder] = await Promise.all([
    noSandbox.then(unconfinedFor),
    failureOf(trial).finally(() => removeTree(scratch)),
    failureOf(renameTrial),
    wantsCopy ? ({ reason: 'asked', detail: 'A copy was asked for.' } as const) : obstacleIn(root),
  ]);
  // A shortage passes, and must not settle for good how this dry run is confined.
  for (const each of [trial, renameTrial])
    await each.catch((error) => passing.has(error.code) && Promise.reject(error));
  if (unconfined) return unconfined;
  if (!noOverlay) {
    const obstacle = inFolder ?? (noWatch ? noRenames : undefined);
    return { confinement: obstacle ? 'copy' : 'overlay', hasOverlays: true, fallback: obstacle };
  }
  const detail = `An overlay cannot be mounted here (${noOverlay}). It needs bubblewrap 0.11 and Linux 5.11.`;
  return { confinement: 'copy', hasOverlays: false, fallback: { reason: 'no_overlay', detail } };
}

function unconfinedFor(detail: string | undefined): Choice | undefined {
  if (detail) return { confinement: 'unconfined', hasOverlays: false, fallback: { reason: 'no_sandbox', detail } };
}

/** Mounts the folder itself, and checks that a folder made anew can be told from one that was only changed. */
async function tryOverlay(root: string, scratch: string): Promise<void> {
  const [lower, upper, work] = ['lower', 'upper', 'work'].map((name) => join(scratch, name)) as [
    string,
    string,
    string,
  ];
  for (const folder of [join(lower, REMADE), upper, work]) mkdirSync(folder, { recursive: true });
  const sources = mountBelow(readMounts(), root) ? [lower] : [root, lower];
  const mount = [...sources.flatMap((source) => ['--overlay-src', source]), '--overlay', upper, work, root];
  await tryCommand([...bareSandbox, ...mount, '--chdir', root, 'sh', '-c', 'rmdir "$0" && mkdir "$0"', REMADE]);
  const opacity = await opacityOf(upper, [REMADE]);
  if (!opacity.get(REMADE)) throw new Error('its marks cannot be read');
}

async function obstacleIn(root: string): Promise<DryRun['fallback']> {
  const mount = mountBelow(readMounts(), root);
  if (mount) return { reason: 'nested_mount', detail: `${mount} is a mount of its own.` };
  // Only one user and one group exist inside, and an overlay cannot change the files of any other.
  const foreign = ['(', '!', '-uid', `${process.getuid?.()}`, '-o', '!', '-gid', `${process.getgid?.()}`, ')'];
  const { stdout } = await run('find', [root, ...foreign, '-print', '-quit']).catch((error) => {
    // With 1, it says only that some folder is closed or has gone meanwhile.
    if (error.code !== 1) throw error;
    return error;
  });
  if (stdout) return { reason: 'foreign_owner', detail: `${stdout.trim()} belongs to another user or group.` };
}
