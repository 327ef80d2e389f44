import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import crossSpawn from 'cross-spawn';

export interface Tethered {
  child: ChildProcess;
  /** Ends the program and all that it started, and resolves once the program is gone. */
  end(): Promise<void>;
}

/** Waits for its input to close, then ends a process group: politely, and two seconds later by force. */
const watcherScript = `read _
kill -TERM "-$1" || exit 0
for _ in 1 2; do sleep 1; kill -0 "-$1" || exit 0; done
kill -KILL "-$1"`;

/** Starts a program that cannot outlive this process, even if this one is killed outright. */
export function spawnTethered(command: string, args: string[], options: SpawnOptions): Tethered {
  const isWindows = process.platform === 'win32';
  const child = crossSpawn(command, args, { ...options, detached: !isWindows, windowsHide: true });
  if (child.pid === undefined) return { child, end: async () => {} };

  const exited = new Promise<void>((resolve) => child.once('exit', () => resolve()));
  const cut = isWindows ? treeKillerFor(child) : watcherFor(child);
  return {
    child,
    end() {
      cut();
      return exited;
    },
  };
}

/** The system closes the watcher's pipe however we end. A shell costs far less memory than a second Node. */
function watcherFor(child: ChildProcess): () => void {
  const watcher = spawn('/bin/sh', ['-c', watcherScript, 'sharelet-tether', String(child.pid)], {
    detached: true,
    env: { PATH: `/bin:/usr/bin:${process.env.PATH}` },
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watcher.once('error', () => child.kill('SIGKILL')).unref();
  const cut = (): void => void watcher.stdin?.destroy();
  child.once('exit', cut);
  return cut;
}

/** Windows itself ends our direct children with us, as Node puts them in a job object. */
function treeKillerFor(child: ChildProcess): () => void {
  return () => {
    if (child.exitCode !== null || child.signalCode !== null) return;
    spawn('taskkill', ['/pid', String(child.pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true }).once(
      'error',
      () => child.kill(),
    );
  };
}
