import { once } from 'node:events';
import type { Server } from 'node:http';
import type { Duplex, Readable } from 'node:stream';
import { Refusal } from '../../../platform/contract/errors.ts';
import { newId } from '../../../platform/system/keys.ts';
import type { CommandInput, CommandRequest } from '../schemas.ts';
import { Channel } from './channel.ts';
import { environmentInside } from './environment.ts';
import type { Launched } from './launch.ts';
import type { FromSupervisor, ToSupervisor } from './supervisor/messages.ts';

export interface RunningCommand {
  id: string;
  stdout: Readable;
  stderr: Readable;
  /** Follows the last of its output. */
  exited: Promise<number>;
  /** Whether it was ended together with its mount, and not by itself or its caller. */
  wasInterrupted(): boolean;
  /** Whether a real path is out of its view, and the owner may want to show it. */
  isPrivate(path: string): boolean;
  /** Resolves when there is room for more. */
  send(input: CommandInput): Promise<void>;
}

const KILLED = 137;
const PROXY_CONNECTIONS = 256;
const NAMED_COMMANDS = 20;
const WARM_MILLISECONDS = 2000;

/** One mount, and all that runs in it. The supervisor shares the commands' rights, so nothing it says is trusted. */
export class Session {
  readonly launched: Launched;
  /** Resolves once no process is left and nothing is mounted. */
  readonly ended: Promise<void>;
  readonly ready: Promise<void>;
  readonly #root: string;
  readonly #channel: Channel<ToSupervisor, FromSupervisor>;
  readonly #exits = new Map<string, (code: number) => void>();
  readonly #lines = new Map<string, string>();
  #background: string[] = [];
  #proxyPort = 0;
  readonly #connections = new Set<Duplex>();
  #isEnding = false;
  #isIdle = true;
  readonly #warmUntil = Date.now() + WARM_MILLISECONDS;
  #keepsWarm = false;
  #resting: NodeJS.Timeout | undefined;

  /** `onRunning` hears when a command ends, or what is left in the background changes. */
  constructor(root: string, launched: Launched, proxy: Server, onRunning: () => void) {
    this.#root = root;
    this.launched = launched;
    const { child } = this.launched;
    const [stdin, stdout, stderr] = child.stdio as unknown as [Duplex, Duplex, Duplex];
    let complaint = '';
    stderr.on('data', (text) => {
      complaint = (complaint + text).slice(-1000);
    });
    this.ended = once(child, 'close')
      .catch((error) => {
        complaint = error.message;
      })
      .then(() => {
        this.#isEnding = true;
        this.#isIdle = true;
        for (const exit of this.#exits.values()) exit(KILLED);
      });
    stdout.once('close', () => this.end());
    let onReady: () => void;
    this.ready = new Promise((resolve, reject) => {
      onReady = resolve;
      this.ended.then(() => reject(new Refusal('service_unavailable', `The confinement failed: ${complaint.trim()}`)));
    });
    this.#channel = new Channel(stdout, stdin, (message) => {
      if (message.is === 'ready') {
        this.#proxyPort = Number(message.proxyPort);
        onReady();
      } else if (message.is === 'connection') {
        this.#connect(proxy, this.#channel.stream(message.stream));
      } else if (message.is === 'background') {
        this.#background = message.commands.slice(0, NAMED_COMMANDS).map(String);
        onRunning();
      } else {
        if (message.is === 'exit') this.#exits.get(message.id)?.(Number(message.code));
        if (this.#exits.size === 0 && (message.is === 'idle' || message.isIdle)) this.#rest();
        else onRunning();
      }
    });
  }

  get isEnding(): boolean {
    return this.#isEnding;
  }

  /** Whether no command or background process is running. */
  get isIdle(): boolean {
    return this.#isIdle;
  }

  /** The command lines of all that `end` would end. */
  get running(): string[] {
    if (this.#isIdle || this.#isEnding) return [];
    const lines = [...this.#lines.values(), ...this.#background];
    return lines.length > 0 ? lines : ['a background process'];
  }

  end(): Promise<void> {
    const { child, kill } = this.launched;
    if (!this.#isEnding && child.exitCode === null && child.signalCode === null) kill();
    this.#isEnding = true;
    return this.ended;
  }

  cutConnections(): void {
    for (const stream of this.#connections) stream.destroy();
  }

  /** `env` has been cleared of keys. */
  run({ command, cwd = this.#root, env, umask, terminal, input, keepWarm }: CommandRequest): RunningCommand {
    clearTimeout(this.#resting);
    this.#isIdle = false;
    this.#keepsWarm = keepWarm === true;
    const id = newId();
    const [stdin, stdout, stderr] = [0, 1, 2].map((n) => this.#channel.stream(`${id}.${n}`)) as [
      Duplex,
      Duplex,
      Duplex,
    ];
    let wasInterrupted = false;
    this.#lines.set(id, command.join(' '));
    const exited = new Promise<number>((resolve) =>
      this.#exits.set(id, (code) => {
        this.#exits.delete(id);
        this.#lines.delete(id);
        wasInterrupted = this.#isEnding && code === KILLED;
        resolve(code);
      }),
    );
    const inside = environmentInside({ ...this.launched, proxyPort: this.#proxyPort });
    const moved = { command: command.map((word) => this.#inside(word)), cwd: this.#inside(cwd) };
    this.#channel.send({ run: { id, ...moved, env: { ...env, ...inside }, umask, terminal, input } });
    return {
      id,
      stdout,
      stderr,
      exited,
      wasInterrupted: () => wasInterrupted,
      isPrivate: this.launched.isPrivate,
      send: async (given) => {
        if ('stdin' in given) await new Promise((resolve) => writeOrDrop(stdin, given.stdin, resolve));
        else if ('end' in given) stdin.end();
        else this.#channel.send({ id, ...given });
      },
    };
  }

  /** Where the copy cannot be mounted over the real folder, mentions of that folder are pointed at the copy. */
  #inside(text: string): string {
    const { rootInside } = this.launched;
    const [first, ...rest] = text.split(this.#root);
    return first + rest.map((after) => (/^[\w.-]/.test(after) ? this.#root : rootInside) + after).join('');
  }

  /** The next command then gets a new mount, and so sees the owner's latest files. */
  #rest(): void {
    this.#isIdle = true;
    clearTimeout(this.#resting);
    if (this.#keepsWarm)
      this.#resting = setTimeout(() => this.end(), Math.max(this.#warmUntil - Date.now(), 0)).unref();
    else this.end();
  }

  #connect(proxy: Server, stream: Duplex): void {
    this.#connections.add(stream.once('close', () => this.#connections.delete(stream)));
    if (this.#connections.size > PROXY_CONNECTIONS) stream.destroy();
    else proxy.emit('connection', stream);
  }
}

function writeOrDrop(stream: Duplex, base64: string, done: (value?: unknown) => void): void {
  stream.once('close', done).write(Buffer.from(base64, 'base64'), () => {
    stream.off('close', done);
    done();
  });
}
