import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Confinement, DryRun } from '../../protocol/ghost.ts';
import { opacityOf } from '../changes/opaque.ts';
import { removeTree } from '../places.ts';
import { isolation } from './launch.ts';
import { mountBelow, readMounts } from './mounts.ts';
import { hasSeccompFilter } from './seccomp.ts';

export interface Choice extends Pick<DryRun, 'fallback'> {
  confinement: Confinement;
  /** Whether the rest of the system can be shown through overlays. */
  hasOverlays: boolean;
}

const run = promisify(execFile);
const bareSystem = [...isolation, '--ro-bind', '/', '/', '--proc', '/proc'];

/** The best that works here, found by trying it. `scratch` is on the disk that will hold the changes. */
export async function chooseConfinement(root: string, scratch: string, wantsCopy: boolean): Promise<Choice> {
  if (process.platform === 'darwin') {
    const failure = await failureOf(run('sandbox-exec', ['-p', '(version 1)(allow default)', '/usr/bin/true']));
    return failure
      ? unconfined(`sandbox-exec does not work here: ${failure}`)
      : { confinement: 'clone', hasOverlays: false };
  }
  if (!hasSeccompFilter) return unconfined('Confinement needs an x86-64 or ARM64 processor.');
  const [noOverlay, obstacle] = await Promise.all([
    failureOf(tryOverlay(root, scratch)).finally(() => removeTree(scratch)),
    wantsCopy ? ({ reason: 'asked', detail: 'A copy was asked for.' } as const) : obstacleIn(root),
  ]);
  if (!noOverlay) return { confinement: obstacle ? 'copy' : 'overlay', hasOverlays: true, fallback: obstacle };
  const noSandbox = await failureOf(run('bwrap', [...bareSystem, 'true']));
  if (noSandbox) return unconfined(`bubblewrap does not work here (${noSandbox}). ${remedyFor(noSandbox)}`);
  const detail = `An overlay cannot be mounted here (${noOverlay}). It needs bubblewrap 0.11 and Linux 5.11.`;
  return { confinement: 'copy', hasOverlays: false, fallback: { reason: 'no_overlay', detail } };
}

function unconfined(detail: string): Choice {
  return { confinement: 'unconfined', hasOverlays: false, fallback: { reason: 'no_sandbox', detail } };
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
  await run('bwrap', [
    ...bareSystem,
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

function failureOf(attempt: Promise<unknown>): Promise<string | undefined> {
  return attempt.then(
    () => undefined,
    (error) => (error.code === 'ENOENT' ? 'it is not installed' : error.stderr?.trim() || error.message),
  );
}

function remedyFor(failure: string): string {
  if (failure === 'it is not installed') return 'Install it, as with "sudo apt-get install bubblewrap".';
  return 'It needs user namespaces. On Ubuntu, give bwrap an AppArmor profile that grants "userns"; docs/dry-runs.md has one.';
}
