import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { closeSync, constants, existsSync, openSync, readFileSync, readSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants as system } from 'node:os';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { shellQuoted } from '../../../../platform/system/shell-quoted.ts';
import type { TerminalSize } from '../../contract/commands.ts';
import type { Launch } from './messages.ts';

export interface SupervisedCommand {
  group: number | undefined;
  /** Resolves once its output has been handed over. What it left in the background may still run. */
  exited: Promise<number>;
  resize(size: TerminalSize): void;
}

const { O_RDONLY, O_WRONLY, O_NONBLOCK } = constants;
const PIPE_BYTES = 1024 * 1024;
const isMac = process.platform === 'darwin';

/** Starts a command in a process group of its own, with its three streams joined to `streams`. */
export function startCommand(launch: Launch, scratch: string, streams: Duplex[]): SupervisedCommand {
  const [inputStream, ...outputStreams] = streams as [Duplex, Duplex, Duplex];
  // Node's own pipes are sockets, on which a script's `> /dev/stderr` fails.
  const names = [0, 1, 2].map((number) => join(scratch, `${launch.id}.${number}`));
  execFileSync('mkfifo', names);
  const [input, ...outputs] = names.map(openPipe) as [Pipe, Pipe, Pipe];
  const terminalFile = join(scratch, `${launch.id}.tty`);
  const theirs = [input.read, ...outputs.map(({ write }) => write)];
  const child = spawn('/bin/sh', shellArguments(launch, terminalFile), {
    env: launch.env,
    detached: true,
    stdio: launch.input || launch.terminal ? theirs : ['ignore', ...theirs.slice(1)],
  });
  for (const fd of theirs) closeSync(fd);
  const feed = new Socket({ fd: input.write, readable: false }).on('error', () => inputStream.resume());
  inputStream.pipe(feed);
  const drains = outputs.map(({ read }, index) => forward(read, outputStreams[index] as Duplex));
  const code = new Promise<number>((resolve) => {
    child.once('error', () => resolve(126));
    child.once('exit', (status, signal) => resolve(status ?? 128 + system.signals[signal as NodeJS.Signals]));
  });
  return {
    group: child.pid,
    exited: code.finally(async () => {
      feed.destroy();
      rmSync(terminalFile, { force: true });
      await Promise.all(drains.map((drain) => drain()));
      for (const stream of streams) stream.destroy();
    }),
    resize({ rows, columns }) {
      if (!existsSync(terminalFile)) return;
      const terminal = readFileSync(terminalFile, 'utf8').trim();
      spawnSync('stty', [isMac ? '-f' : '-F', terminal, 'rows', `${rows}`, 'cols', `${columns}`], { timeout: 1000 });
    },
  };
}

interface Pipe {
  read: number;
  write: number;
}

function openPipe(name: string): Pipe {
  // Opening one end waits for the other, unless it does not block.
  const opener = openSync(name, O_RDONLY | O_NONBLOCK);
  const pipe = { write: openSync(name, O_WRONLY), read: openSync(name, O_RDONLY) };
  closeSync(opener);
  rmSync(name);
  return pipe;
}

/** A shell starts it, so that a missing program or folder gets the usual message and code. */
function shellArguments({ command, cwd, env, umask, terminal }: Launch, terminalFile: string): string[] {
  const mask = umask === undefined ? '' : `umask ${umask.toString(8)}; `;
  const enter = ['-c', `${mask}cd -- "$1" && shift && exec "$@"`, 'sharelet', cwd];
  if (!terminal) return [...enter, ...command];
  const size = `stty rows ${terminal.rows} cols ${terminal.columns}`;
  // `script` reads this line with SHELL, but the command is to see the caller's.
  const shell = env.SHELL === undefined ? 'unset SHELL' : `SHELL=${shellQuoted(env.SHELL)}`;
  const line = `tty >${shellQuoted(terminalFile)}; ${size}; ${shell}; exec ${command.map(shellQuoted).join(' ')}`;
  // BSD's `script` refuses a named pipe as its input, and takes the unnamed one that bash makes.
  const script = isMac
    ? ['/bin/bash', '-c', 'exec script -q /dev/null /bin/sh -c "$0" < <(cat 2>/dev/null)', line]
    : ['script', '-qefc', line, '/dev/null'];
  return [...enter, 'env', 'SHELL=/bin/sh', ...script];
}

/** Returns the way to hand over what is left and stop, as a background process may keep the pipe open for ever. */
function forward(fd: number, stream: Duplex): () => Promise<void> {
  const source = new Socket({ fd, writable: false }).on('error', () => {});
  source.pipe(stream, { end: false });
  stream.once('close', () => source.unpipe(stream).resume());
  return () => {
    source.unpipe(stream);
    const rest: Buffer[] = [];
    for (let chunk = source.read(); chunk; chunk = source.read()) rest.push(chunk);
    if (!source.destroyed) rest.push(readWaiting(fd));
    source.resume();
    return new Promise((resolve) => {
      if (stream.destroyed) resolve();
      else stream.once('close', resolve).end(Buffer.concat(rest), resolve);
    });
  };
}

function readWaiting(fd: number): Buffer {
  const buffer = Buffer.allocUnsafe(PIPE_BYTES);
  try {
    return buffer.subarray(0, readSync(fd, buffer));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    return Buffer.alloc(0);
  }
}
