import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { expect } from 'vitest';
import { atFileEnd } from './service.ts';

export function setSecret({ owner }, name, value, rules = {}) {
  return owner('PUT', `/secrets/${name}`, { value, ...rules });
}

/** Shows that a command got the very bytes, and is not masked. */
export function digestOf(value) {
  return createHash('sha256').update(value).digest('hex');
}

/** Runs a program on a pseudo-terminal. */
export function inTerminal(command, env) {
  const script = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
  const child = spawn('python3', ['-c', script, ...command], {
    env: { ...env, TERM: 'xterm', COLUMNS: '200', LINES: '50' },
  });
  const ended = once(child, 'close').then(([code]) => code);
  let [raw, seen] = ['', 0];
  child.stdout.setEncoding('utf8').on('data', (text) => (raw += text));
  atFileEnd(() => child.kill());
  return {
    ended,
    raw: () => raw,
    shown: () => stripVTControlCharacters(raw),
    /** Types once the prompt has appeared. */
    async answer(prompt, keys) {
      await expect.poll(() => stripVTControlCharacters(raw.slice(seen)), { timeout: 40_000 }).toMatch(prompt);
      seen = raw.length;
      child.stdin.write(keys);
    },
  };
}
