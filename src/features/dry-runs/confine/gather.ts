import { finished } from 'node:stream/promises';
import { stripVTControlCharacters } from 'node:util';
import { setAwakeTimeout } from '../../../platform/system/awake.ts';
import type { RunningCommand } from './session.ts';

export interface Gathered {
  exitCode: number;
  /** The end of both streams, as they came. */
  output: string;
  isCut: boolean;
  timedOut: boolean;
}

/** Waits for a command that nobody watches, and ends it when time is up or the caller leaves. */
export async function gatherOutput(
  command: RunningCommand,
  { bytes, seconds, signal }: { bytes: number; seconds: number; signal?: AbortSignal },
): Promise<Gathered> {
  let tail = Buffer.alloc(0);
  let [isCut, timedOut] = [false, false];
  const outputs = [command.stdout, command.stderr].map((output) =>
    finished(
      output.on('data', (chunk: Buffer) => {
        isCut ||= tail.length + chunk.length > bytes;
        tail = Buffer.concat([tail, chunk]).subarray(-bytes);
      }),
    ),
  );
  const kill = (): void => void command.send({ signal: 'SIGKILL' });
  const cancelTimer = setAwakeTimeout(() => {
    timedOut = true;
    kill();
  }, seconds * 1000);
  if (signal?.aborted) kill();
  signal?.addEventListener('abort', kill);
  const [exitCode] = await Promise.all([command.exited, ...outputs]);
  cancelTimer();
  // The first line goes whole, since half of a secret would not be masked.
  const whole = isCut ? tail.subarray(tail.indexOf('\n') + 1) : tail;
  return { exitCode, output: stripVTControlCharacters(whole.toString()), isCut, timedOut };
}
