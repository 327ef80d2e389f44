import { type ChildProcess, type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import crossSpawn from 'cross-spawn';
import type { CommandLaunch } from '../launch.ts';

/** A server gets these from the service's environment, and so none of its keys. */
const inherited = {
  posix: 'HOME LANG LC_ALL LOGNAME PATH SHELL TERM TMPDIR TZ USER',
  windows:
    'APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES ' +
    'PROGRAMFILES(X86) PROGRAMW6432 SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE WINDIR',
};

/** Its input ends only when the service dies, however that happens. Then it ends the server's group. */
const WATCHDOG = 'read _; kill -s TERM -- "-$1" && sleep 2 && kill -s KILL -- "-$1"';

/** A server's process and all that it starts, in a process group of their own. */
export class ServerProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves with a sentence on how it ended. */
  readonly ended: Promise<string>;
  readonly #isWindows = process.platform === 'win32';
  readonly #watchdog: ChildProcess | undefined;
  #stopped: Promise<void> | undefined;

  constructor({ command, args, cwd, env }: CommandLaunch) {
    if (cwd && !existsSync(cwd)) throw new Error(`The working folder ${cwd} does not exist.`);
    const options = { cwd, env: this.#environment(env), detached: !this.#isWindows, windowsHide: true };
    const child = crossSpawn(command, args, options) as ChildProcessWithoutNullStreams;
    this.child = child;
    this.ended = new Promise((resolve) => {
      child.on('error', (error) => resolve(whyNotStarted(command, error)));
      child.on('exit', (code, signal) =>
        resolve(signal ? `The server was ended by ${signal}.` : `The server exited with status ${code}.`),
      );
    });
    // A broken pipe means that the process has gone, which `ended` reports.
    child.stdin.on('error', () => {});
    if (child.pid && !this.#isWindows) {
      this.#watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'sharelet-watchdog', String(child.pid)], {
        detached: true,
        stdio: ['pipe', 'ignore', 'ignore'],
      }).on('error', () => {});
    }
  }

  stop(): Promise<void> {
    this.#stopped ??= this.#stop();
    return this.#stopped;
  }

  async #stop(): Promise<void> {
    const { pid, stdin, exitCode } = this.child;
    if (!pid) return;
    if (this.#isWindows) {
      // Before its input closes: once a wrapper has exited, its children cannot be found.
      if (exitCode === null) await new Promise((done) => execFile('taskkill', ['/pid', `${pid}`, '/T', '/F'], done));
      return;
    }
    stdin.end();
    await Promise.race([this.ended, sleep(300)]);
    signalGroup(pid, 'SIGTERM');
    for (let waited = 0; waited < 1500 && signalGroup(pid, 0); waited += 25) await sleep(25);
    signalGroup(pid, 'SIGKILL');
    this.#watchdog?.kill('SIGKILL');
  }

  #environment(own: Record<string, string>): NodeJS.ProcessEnv {
    const names = inherited[this.#isWindows ? 'windows' : 'posix'].split(' ');
    // Windows ignores case, so "Path" must replace "PATH" rather than sit beside it.
    const spelled = (name: string): string =>
      this.#isWindows && names.includes(name.toUpperCase()) ? name.toUpperCase() : name;
    return Object.fromEntries([
      ...names.map((name) => [name, process.env[name]]),
      ...Object.entries(own).map(([name, value]) => [spelled(name), value]),
    ]);
  }
}

/** Whether any process of the group was left to signal. */
function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}

function whyNotStarted(command: string, { code, message }: NodeJS.ErrnoException): string {
  if (code === 'ENOENT') {
    const hint = /\s/.test(command) ? 'Give its arguments apart from it.' : 'Install it, or give its full path.';
    return `The command "${command}" was not found. ${hint}`;
  }
  return code === 'EACCES' ? `"${command}" is not executable.` : `"${command}" could not start: ${message}`;
}
