import { dirname, join, relative } from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { stripVTControlCharacters } from 'node:util';
import { missing, pathsNamedIn } from '../../../platform/sandbox/complaints.ts';
import { foldersUpFrom, realHome, statOf } from '../../../platform/sandbox/paths.ts';
import { shellQuoted } from '../../../platform/system/shell-quoted.ts';
import { ancestorsOf } from '../changes/paths.ts';
import { Tree } from '../changes/tree.ts';
import type { RunningCommand } from './session.ts';

const refusalLine =
  /Read-only file system|EROFS|Network is unreachable|ENETUNREACH|EAI_AGAIN|Could not resolve host|Temporary failure in name resolution/i;
const missingLine = new RegExp(`${missing.source}|not a git repository`, 'i');
/** Tools write to these as a matter of course. */
const caches =
  /^(\.cache|\.npm|\.cargo|\.rustup|\.gradle|\.m2|\.bun|\.yarn|\.pyenv|\.nvm|\.local\/(state|share\/(pnpm|uv))|go|\.config\/go)(\/|$)|__pycache__/;

const TAIL_BYTES = 8192;
const LINES_CHECKED = 200;
const PATHS_ADVISED = 3;

export interface Observer {
  root: string;
  cwd: string;
  /** A terminal joins errors to the output. */
  hasTerminal: boolean;
  onRefusal(line: string): void;
  onPrivate(path: string): void;
}

/** The kernel does not say what it refused, so a command's own complaints are read on their way out. */
export function observed(command: RunningCommand, observer: Observer): RunningCommand {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const named = new Map<string, boolean>();
  let complaints = 0;
  function check(line: string): void {
    const paths = pathsNamedIn(line, observer.cwd).map(({ path }) => path);
    if (/not a git repository/.test(line)) paths.push(...repositoryAbove(observer.root));
    for (const path of paths.filter((each) => !named.has(each))) {
      named.set(path, command.isPrivate(path));
      if (named.get(path)) observer.onPrivate(path);
    }
  }
  command.stdout.pipe(stdout, { end: false });
  command.stderr.pipe(stderr, { end: false });
  onWholeLines(observer.hasTerminal ? command.stdout : command.stderr, (text) => {
    for (const line of linesMatching(refusalLine, text)) observer.onRefusal(line.trim());
  });
  // Many programs, and any whose errors are redirected, complain on their output.
  for (const output of [command.stdout, command.stderr]) {
    onWholeLines(output, (text) => {
      try {
        for (const line of linesMatching(missingLine, text.slice(-TAIL_BYTES))) {
          if (complaints++ < LINES_CHECKED) check(stripVTControlCharacters(line));
        }
      } catch {
        // Only the advice is lost.
      }
    });
  }
  const outputs = [command.stdout, command.stderr].map((output) =>
    finished(output, { writable: false }).catch(() => {}),
  );
  const exited = Promise.all([command.exited, ...outputs]).then(([code]) => {
    const wanted = [...named.keys()].filter((path) => named.get(path)).slice(-PATHS_ADVISED);
    stdout.end();
    stderr.end(code === 0 ? '' : wanted.map(adviceOn).join(''));
    return code;
  });
  return { ...command, stdout, stderr, exited };
}

/** A program such as `rm` writes one message in several pieces. */
function onWholeLines(output: Readable, listener: (lines: string) => void): void {
  let rest = Buffer.alloc(0);
  output.on('data', (chunk: Buffer) => {
    const bytes = Buffer.concat([rest, chunk]);
    const end = bytes.lastIndexOf('\n') + 1;
    rest = bytes.subarray(end).subarray(-TAIL_BYTES);
    if (end > 0) listener(bytes.toString('utf8', 0, end));
  });
  output.once('end', () => listener(rest.toString()));
}

function adviceOn(path: string): string {
  const remedy = `sharelet ghost on --show ${/^[\w./@+-]+$/.test(path) ? path : shellQuoted(path)}`;
  return `sharelet: This dry run cannot see ${path}. Its owner can show it with: ${remedy}\n`.replace(
    /\p{Cc}(?!$)/gu,
    '?',
  );
}

function repositoryAbove(root: string): string[] {
  return foldersUpFrom(dirname(root))
    .filter((folder) => statOf(join(folder, '.git')))
    .slice(0, 1);
}

function linesMatching(pattern: RegExp, output: string): string[] {
  return pattern.test(output) ? output.split('\n').filter((line) => pattern.test(line)) : [];
}

/** What commands wrote or deleted in the home folder, but for caches and the mount points that were made there. */
export function* writesOutside(thrownAway: Map<string, string>, mountPoints: string[]): Generator<string> {
  const home = realHome();
  for (const [folder, upper] of thrownAway) {
    const tree = new Tree(upper);
    const folders = [''];
    for (const parent of folders) {
      for (const { path, isFolder } of tree.list(parent)) {
        if (caches.test(relative(home, join(folder, path))) || mountPoints.includes(join(folder, path))) continue;
        if (isFolder && ancestorsOf(path).length < 2) folders.push(path);
        else if (!mountPoints.some((point) => point.startsWith(`${join(folder, path)}/`))) yield join(folder, path);
      }
    }
  }
}
