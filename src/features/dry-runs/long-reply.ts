// Replies that last as long as a command does.
import type { ServerResponse } from 'node:http';
import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { FastifyReply } from 'fastify';
import type { RunningCommand } from './confine/session.ts';
import type { CommandEvent } from './contract/commands.ts';

const PULSE_MILLISECONDS = 60_000;

/** Node's `fetch` gives up after five minutes without a reply, unless it hears that the work goes on. */
export function withPulse<T>(response: ServerResponse, work: Promise<T>): Promise<T> {
  const pulse = setInterval(() => response.writeProcessing(), PULSE_MILLISECONDS).unref();
  return work.finally(() => clearInterval(pulse));
}

/** Aborts when the caller goes away before it has its reply. */
export function leavingOf(response: ServerResponse): AbortSignal {
  const leaving = new AbortController();
  if (response.destroyed) leaving.abort();
  response.once('close', () => response.writableEnded || leaving.abort());
  return leaving.signal;
}

/** Streams a command's output, and kills the command if its reader goes away. */
export function sendEvents(reply: FastifyReply, command: RunningCommand): FastifyReply {
  const events = new PassThrough();
  const send = (event: CommandEvent): boolean => events.destroyed || events.write(`${JSON.stringify(event)}\n`);
  const outputs = (['stdout', 'stderr'] as const).map((name) => {
    const output = command[name];
    output.on('data', (chunk: Buffer) => send({ [name]: chunk.toString('base64') } as CommandEvent) || output.pause());
    for (const event of ['drain', 'close']) events.on(event, () => output.resume());
    return finished(output);
  });
  const abandon = (): void => {
    events.destroy();
    void command.send({ signal: 'SIGKILL' });
  };
  if (reply.raw.destroyed) abandon();
  reply.raw.once('close', () => events.writableEnded || abandon());
  send({ started: command.id });
  // Quiet commands must not look like a dead connection to a client that gives up on those.
  const pulse = setInterval(() => send({ stdout: '' }), PULSE_MILLISECONDS).unref();
  Promise.all([command.exited, ...outputs]).then(([exit]) => {
    clearInterval(pulse);
    send({ exit, ...(command.wasInterrupted() && { interrupted: true }) });
    events.end();
  });
  return reply.type('application/x-ndjson').send(events);
}
