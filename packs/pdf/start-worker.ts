import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, normalize } from 'node:path';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../src/platform/contract/errors.ts';
import { resolved } from '../../src/platform/sandbox/hidden.ts';
import type { Mount, Policy } from '../../src/platform/sandbox/policy.ts';
import { sandboxObstacle } from '../../src/platform/sandbox/probe.ts';
import { startConfined } from '../../src/platform/sandbox/start.ts';
import { systemView } from '../../src/platform/sandbox/system.ts';
import { builtPath } from '../../src/platform/system/install.ts';
import { isInside } from '../../src/platform/system/is-inside.ts';

export interface Worker {
  child: ChildProcessWithoutNullStreams;
  kill(): void;
}

/** A distribution's Node keeps parts of itself in these. They hold nobody's files, as /opt or /usr/local may. */
const libraries = '/lib /lib64 /usr/lib /usr/lib64 /usr/share /nix/store /gnu/store /etc/ld.so.cache'.split(' ');

let program: Promise<Mount[] | undefined> | undefined;

/** Starts a job's process. Where a sandbox works, it reads only Node, our code and `files`, which are real paths. */
export async function startWorker(files: string[]): Promise<Worker> {
  const script = builtPath('children', 'pdf-guard.js');
  program ??= workingView();
  const mounts = await program;
  if (!mounts) {
    const child = spawn(process.execPath, [script], { windowsHide: true });
    return { child, kill: () => child.kill('SIGKILL') };
  }
  const policy = policyWith([...mounts, ...[...new Set(files)].map(readable)]);
  const { child, signal } = await startConfined(policy, [process.execPath, script]);
  return { child: child as Worker['child'], kill: () => signal('SIGKILL') };
}

/** Found by trying before any job, so that nothing in a job can make it run unconfined. */
async function workingView(): Promise<Mount[] | undefined> {
  let obstacle = await sandboxObstacle({ network: false });
  if (!obstacle) {
    const mounts = programView();
    obstacle = await failureOfNode(mounts).catch(messageOf);
    if (!obstacle) return mounts;
  }
  console.error(`PDF jobs run unconfined. ${obstacle}`);
  return undefined;
}

async function failureOfNode(mounts: Mount[]): Promise<string | undefined> {
  const { child } = await startConfined(policyWith(mounts), [process.execPath, '-e', '0']);
  const [said, [status]] = await Promise.all([text((child as Worker['child']).stderr), once(child, 'close')]);
  return status === 0 ? undefined : `Node.js does not start in the sandbox: ${said.trim()}`;
}

/** Node and our own code, wherever they are installed, without the folders around them. */
function programView(): Mount[] {
  const { sharedObjects } = process.report.getReport() as { sharedObjects: string[] };
  const loaded = sharedObjects.filter((path) => isAbsolute(path) && existsSync(path)).map((path) => normalize(path));
  const own = [process.execPath, ...loaded, builtPath(), join(dirname(builtPath()), 'package.json')];
  if (process.platform === 'darwin') return [...systemView(), ...[...own, ...resolved(own)].map(readable)];
  const elsewhere = own.filter((path) => !libraries.some((folder) => isInside(folder, path)));
  // The memory cap is read from /proc.
  return [...[...new Set([...libraries, ...elsewhere])].map(readable), { kind: 'processes', path: '/proc' }];
}

function policyWith(mounts: Mount[]): Policy {
  return { mounts, cwd: '/', env: {}, unixSockets: false };
}

function readable(path: string): Mount {
  return { kind: 'read', path };
}
