import type { SpawnOptions } from 'node:child_process';
import { createInterface } from 'node:readline';
import { spawnTethered } from '../../platform/system/tether.ts';

export interface HelperProgram {
  /** Its latest lines of output. */
  lines: string[];
  /** Aborts when it has ended; the reason is the error, if it never started. */
  ended: AbortSignal;
  end(): Promise<void>;
}

/** Runs cloudflared or tailscale, keeping enough of what it says to explain a failure. */
export function startHelperProgram(file: string, args: string[], options: SpawnOptions = {}): HelperProgram {
  const { child, end } = spawnTethered(file, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const ended = new AbortController();
  child.once('error', (error) => ended.abort(error)).once('close', () => ended.abort('exited'));
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    if (!input) continue;
    createInterface({ input }).on('line', (line) => {
      if (line.trim() && lines.push(line.trim().slice(0, 400)) > 20) lines.shift();
    });
  }
  return { lines, ended: ended.signal, end };
}
