import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawnTethered, type Tethered } from '../../../platform/system/tether.ts';
import type { CommandLaunch } from '../launch.ts';

/** A server gets these from the service's environment, and so none of its keys. */
const inherited = {
  posix: 'HOME LANG LC_ALL LOGNAME PATH SHELL TERM TMPDIR TZ USER',
  windows:
    'APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES ' +
    'PROGRAMFILES(X86) PROGRAMW6432 SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE WINDIR',
};

const GRACE_MILLISECONDS = 300;
const isWindows = process.platform === 'win32';

/** A server's process and all that it starts. None of them outlives the service. */
export class ServerProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves with a sentence on how it ended. */
  readonly ended: Promise<string>;
  readonly #end: () => Promise<void>;
  #stopped: Promise<void> | undefined;

  /** `confined` is the sandbox that it has been started in, if any. */
  constructor({ command, args, cwd, env }: CommandLaunch, confined?: Tethered) {
    if (!confined) refuseMissingFolder(cwd);
    const { child, end } = confined ?? spawnTethered(command, args, { cwd, env: environmentFor(env) });
    this.child = child as ChildProcessWithoutNullStreams;
    this.#end = end;
    this.ended = new Promise((resolve) => {
      child.on('error', (error) => resolve(whyNotStarted(command, error)));
      child.on('exit', (code, given) => {
        // A sandbox passes on a signal as a shell does.
        const signal = given ?? (confined && Object.entries(constants.signals).find(([, n]) => n + 128 === code)?.[0]);
        resolve(signal ? `The server was ended by ${signal}.` : `The server exited with status ${code}.`);
      });
    });
    // A broken pipe means that the process has gone, which `ended` reports.
    this.child.stdin.on('error', () => {});
  }

  stop(): Promise<void> {
    this.#stopped ??= this.#stop();
    return this.#stopped;
  }

  async #stop(): Promise<void> {
    // On Windows, the children of a wrapper that has exited can no longer be found.
    if (!isWindows) {
      this.child.stdin.end();
      await Promise.race([this.ended, sleep(GRACE_MILLISECONDS)]);
    }
    await this.#end();
  }
}

export function refuseMissingFolder(cwd: string | undefined): void {
  if (cwd && !existsSync(cwd)) throw new Error(`The working folder ${cwd} does not exist.`);
}

/** A server's own variables, over the few that it inherits. */
export function environmentFor(own: Record<string, string>): Record<string, string> {
  const names = inherited[isWindows ? 'windows' : 'posix'].split(' ');
  // Windows ignores case, so "Path" must replace "PATH" rather than sit beside it.
  const spelled = (name: string): string =>
    isWindows && names.includes(name.toUpperCase()) ? name.toUpperCase() : name;
  return Object.fromEntries([
    ...names.filter((name) => process.env[name] !== undefined).map((name) => [name, process.env[name]]),
    ...Object.entries(own).map(([name, value]) => [spelled(name), value]),
  ]);
}

function whyNotStarted(command: string, { code, message }: NodeJS.ErrnoException): string {
  if (code === 'ENOENT') {
    const hint = /\s/.test(command) ? 'Give its arguments apart from it.' : 'Install it, or give its full path.';
    return `The command "${command}" was not found. ${hint}`;
  }
  return code === 'EACCES' ? `"${command}" is not executable.` : `"${command}" could not start: ${message}`;
}
