import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { removeTree } from '../../core/remove-tree.ts';
import type { Confinement, DryRun } from '../../protocol/ghost.ts';
import { mountBelow, readMounts } from '../../sandbox/mount-table.ts';
import { bareSandbox, failureOf, sandboxObstacle, tryCommand } from '../../sandbox/probe.ts';
import { opacityOf } from '../changes/opaque.ts';

export interface Choice extends Pick<DryRun, 'fallback'> {
  confinement: Confinement;
  /** Whether the rest of the system can be shown through overlays. */
  hasOverlays: boolean;
}

const run = promisify(execFile);

/** The best that works here, found by trying it. `scratch` is on the disk that will hold the changes. */
export async function chooseConfinement(root: string, scratch: string, wantsCopy: boolean): Promise<Choice> {
  const noSandbox = sandboxObstacle({ network: false });
  if (process.platform === 'darwin')
    return unconfinedFor(await noSandbox) ?? { confinement: 'clone', hasOverlays: false };
  const [unconfined, noOverlay, obstacle] = await Promise.all([
    noSandbox.then(unconfinedFor),
    failureOf(tryOverlay(root, scratch)).finally(() => removeTree(scratch)),
    wantsCopy ? ({ reason: 'asked', detail: 'A copy was asked for.' } as const) : obstacleIn(root),
  ]);
  if (unconfined) return unconfined;
  if (!noOverlay) return { confinement: obstacle ? 'copy' : 'overlay', hasOverlays: true, fallback: obstacle };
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
  for (const folder of [join(lower, '.sharelet-probe'), upper, work]) mkdirSync(folder, { recursive: true });
  const sources = mountBelow(readMounts(), root) ? [lower] : [root, lower];
  const mount = [...sources.flatMap((source) => ['--overlay-src', source]), '--overlay', upper, work, root];
  await tryCommand([
    ...bareSandbox,
    ...mount,
    '--chdir',
    root,
    'sh',
    '-c',
    'rmdir "$0" && mkdir "$0"',
    '.sharelet-probe',
  ]);
  const opacity = await opacityOf(upper, ['.sharelet-probe']);
  if (!opacity.get('.sharelet-probe')) throw new Error('its marks cannot be read');
}

async function obstacleIn(root: string): Promise<DryRun['fallback']> {
  const mount = mountBelow(readMounts(), root);
  if (mount) return { reason: 'nested_mount', detail: `${mount} is a mount of its own.` };
  // Only one user and one group exist inside, and an overlay cannot change the files of any other.
  const foreign = ['(', '!', '-uid', `${process.getuid?.()}`, '-o', '!', '-gid', `${process.getgid?.()}`, ')'];
  const { stdout } = await run('find', [root, ...foreign, '-print', '-quit']).catch((error) => error);
  if (stdout) return { reason: 'foreign_owner', detail: `${stdout.trim()} belongs to another user or group.` };
}
