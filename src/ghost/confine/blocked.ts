import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import { ancestorsOf } from '../changes/paths.ts';
import { Tree } from '../changes/tree.ts';
import type { RunningCommand } from './session.ts';

const refusalLine =
  /Read-only file system|EROFS|Network is unreachable|ENETUNREACH|EAI_AGAIN|Could not resolve host|Temporary failure in name resolution/i;
/** Tools write to these as a matter of course. */
const caches =
  /^(\.cache|\.npm|\.cargo|\.rustup|\.gradle|\.m2|\.bun|\.yarn|\.pyenv|\.nvm|\.local\/(state|share\/(pnpm|uv))|go|\.config\/go)(\/|$)|__pycache__/;

export interface Observer {
  /** A terminal joins errors to the output. */
  hasTerminal: boolean;
  onRefusal(line: string): void;
}

/** The kernel does not say what it refused, so a command's own complaints are read on their way out. */
export function observed(command: RunningCommand, observer: Observer): RunningCommand {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  command.stdout.pipe(stdout, { end: false });
  command.stderr.pipe(stderr, { end: false });
  (observer.hasTerminal ? command.stdout : command.stderr).on('data', (chunk: Buffer) => {
    const text = chunk.toString();
    for (const line of linesMatching(refusalLine, text)) observer.onRefusal(line.trim());
  });
  const outputs = [command.stdout, command.stderr].map((output) =>
    finished(output, { writable: false }).catch(() => {}),
  );
  const exited = Promise.all([command.exited, ...outputs]).then(([code]) => {
    stdout.end();
    stderr.end();
    return code;
  });
  return { ...command, stdout, stderr, exited };
}

function linesMatching(pattern: RegExp, output: string): string[] {
  return pattern.test(output) ? output.split('\n').filter((line) => pattern.test(line)) : [];
}

/** What commands wrote or deleted in the home folder, but for caches and the mount points that were made there. */
export function* writesOutside(thrownAway: Map<string, string>, mountPoints: string[]): Generator<string> {
  for (const [folder, upper] of thrownAway) {
    const tree = new Tree(upper);
    const folders = [''];
    for (const parent of folders) {
      for (const { path, isFolder } of tree.list(parent)) {
        if (caches.test(path) || mountPoints.includes(join(folder, path))) continue;
        if (isFolder && ancestorsOf(path).length < 2) folders.push(path);
        else if (!mountPoints.some((point) => point.startsWith(`${join(folder, path)}/`))) yield join(folder, path);
      }
    }
  }
}
