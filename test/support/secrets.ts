import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { expect } from 'vitest';
import { atFileEnd, tempFolder } from './service.ts';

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
  const pidFile = join(tempFolder(), 'pid');
  const child = spawn(
    'python3',
    ['-c', script, 'sh', '-c', 'stty rows 50 cols 200; echo $$ > "$0"; exec "$@"', pidFile, ...command],
    {
      env: { ...env, TERM: 'xterm' },
    },
  );
  const ended = once(child, 'close').then(([code]) => code);
  let [raw, seen] = ['', 0];
  child.stdout.setEncoding('utf8').on('data', (text) => (raw += text));
  atFileEnd(() => {
    if (child.exitCode === null) process.kill(Number(readFileSync(pidFile, 'utf8')), 'SIGKILL');
    return ended;
  });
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
    /** Sends a line to a chat. Hermes 0.22 takes an Enter that follows within 50 ms for part of a paste. */
    async say(prompt, line) {
      await this.answer(prompt, line);
      await expect.poll(() => stripVTControlCharacters(raw.slice(seen))).toContain(line.split(' ')[0]);
      await sleep(500);
      child.stdin.write('\r');
    },
  };
}
