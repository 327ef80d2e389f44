import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';
import { findRecord } from '../../../platform/cli/connection.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import { addressOf } from '../../../platform/contract/route.ts';
import type { ServiceRecord } from '../../../platform/doors/service-record.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import type { CommandEvent, CommandExit, TerminalSize } from '../contract/commands.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import type { CommandInput, CommandRequest } from '../schemas.ts';
import { isShell, Keyboard } from './ended.ts';
import type { Found } from './find.ts';

const [KILLED, BROKEN_PIPE] = [137, 141];
const STOPPED = 'The service stopped, and the command with it. Its changes so far are kept.';
const INTERRUPTED =
  "The dry run's commands were ended: by an apply, undo, discard, off or pause, a change of what it sees, or the service stopping.";

/** Runs a command in the dry run as if it ran here: same input, output, terminal, signals and exit code. */
export async function runInside({ context, run, api, params }: Found, command: string[]): Promise<number> {
  const { stdin, stdout, stderr } = process;
  const hasTerminal = Boolean(stdin.isTTY && stdout.isTTY);
  const size = (): TerminalSize => ({ rows: stdout.rows, columns: stdout.columns });
  const request: CommandRequest = {
    command,
    cwd: isInside(run.root, process.cwd()) ? process.cwd() : run.root,
    env: process.env as Record<string, string>,
    umask: process.umask(),
    terminal: hasTerminal ? size() : undefined,
    input: true,
  };
  const { origins, key } = (await findRecord(context.paths, 'owner')) as ServiceRecord;
  const response = await fetch(`${origins.console}/api${addressOf(dryRunRoutes.run, { params })}`, {
    method: dryRunRoutes.run.method,
    headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
    body: JSON.stringify(request),
  });
  if (!response.ok) throw Refusal.fromBody(await response.json());

  const keyboard = new Keyboard();
  let hasEnded = false;

  async function relayInput(id: string): Promise<void> {
    // It fails only once the command has ended.
    const send = (body: CommandInput): Promise<unknown> =>
      api(dryRunRoutes.input, { params: { ...params, command: id }, body }).catch(() => {});
    let interrupts = 0;
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
      process.on(signal, () => send({ signal: ++interrupts > 2 ? 'SIGKILL' : signal }));
    }
    if (hasTerminal) {
      stdin.setRawMode(true);
      // Node's raw mode still adds a return to each line feed, which garbles full-screen programs. Leaving it undoes this too.
      spawnSync('stty', ['-opost'], { stdio: ['inherit', 'ignore', 'ignore'] });
      stdout.on('resize', () => send({ resize: size() }));
    }
    for await (const chunk of stdin) {
      keyboard.heard(chunk);
      if (!hasEnded) await send({ stdin: chunk.toString('base64') });
    }
    await send({ end: true });
  }

  // With a terminal these are our own, and wait until it ends lines as usual again.
  const notices: Buffer[] = [];
  stdout.on('error', () => process.exit(BROKEN_PIPE));
  let end: CommandExit | undefined;
  try {
    for await (const line of createInterface({ input: Readable.fromWeb(response.body as ReadableStream) })) {
      const event: CommandEvent = JSON.parse(line);
      if ('exit' in event) end = event;
      else if ('started' in event) relayInput(event.started).catch(() => {});
      else if (hasTerminal && 'stderr' in event) notices.push(Buffer.from(event.stderr, 'base64'));
      else {
        const [output, text] = 'stdout' in event ? [stdout, event.stdout] : [stderr, event.stderr];
        if (!output.write(Buffer.from(text, 'base64'))) await once(output, 'drain');
      }
    }
  } catch {
    // The connection broke, which is said below.
  }
  hasEnded = true;
  const wasShell = hasTerminal && isShell(command);
  const wasKilled = wasShell && end?.exit === KILLED ? 'The shell was killed.' : undefined;
  const cause = !end ? STOPPED : end.interrupted ? INTERRUPTED : wasKilled;
  if (hasTerminal) {
    if (cause) await keyboard.warn(cause);
    stdin.setRawMode(false);
  }
  for (const notice of notices) stderr.write(notice);
  stdin.destroy();
  if (!end) throw new Error(STOPPED);
  if (cause && !hasTerminal) stderr.write(`sharelet: ${cause}\n`);
  if (!cause && wasShell) stderr.write('You have left the dry run. From here on, commands change your real files.\n');
  return end.exit;
}
