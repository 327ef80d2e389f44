import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const cache = join(root, '.cache');

/** Set-up talks on standard error, so that standard output is left to what was asked for. */
export function say(text) {
  console.error(text);
}

export function fail(message) {
  say(`sharelet: ${message}`);
  process.exit(1);
}

/** Runs a program in the checkout, and ends this one if it fails. */
export function run(program, args, { advice, ...options } = {}) {
  const { status, signal, error } = spawnSync(program, args, { cwd: root, stdio: ['ignore', 2, 2], ...options });
  if (status === 0) return;
  const cause = error?.message ?? signal ?? `exit code ${status}`;
  fail([`"${[program, ...args].join(' ')}" failed (${cause}).`, advice].filter(Boolean).join('\n'));
}

export function succeeds(program, args) {
  return spawnSync(program, args, { cwd: root, stdio: 'ignore' }).status === 0;
}

/** Takes one string of plain words, because on Windows only a shell can run npm. */
export function npm(words, options) {
  // JOBS lets node-gyp use every core. npm refuses allow-scripts in a project, but hands it down from a global install.
  const env = { JOBS: 'max', ...process.env, npm_config_allow_scripts: undefined };
  run(`npm ${words}`, [], { shell: true, env, ...options });
}
