import { once } from 'node:events';
import { realpath } from 'node:fs/promises';
import { setAwakeTimeout } from '../../src/platform/system/awake.ts';
import type { Call } from '../serve.ts';
import { readMessages } from './channel.ts';
import { type Caps, type Job, type JobMessage, type Outcome, PdfError } from './job.ts';
import { startWorker } from './start-worker.ts';

/** Runs one job in a process of its own, which has ended by the time this settles. */
export async function runJob(job: Job, caps: Caps, { signal, report }: Call): Promise<Outcome> {
  signal.throwIfAborted();
  const files = await Promise.all(job.files.map((file) => realpath(file)));
  const { child, kill } = await startWorker(files);
  let last: Exclude<JobMessage, { fraction: number }> | undefined;
  const finish = (message: typeof last): void => {
    last ??= message;
    kill();
  };

  async function listen(): Promise<void> {
    for await (const message of readMessages(child.stdout, caps.memoryBytes)) {
      if ('fraction' in message) report(Math.round(message.fraction * 100), 100);
      else finish(message);
    }
  }

  const tooSlow = { problem: 'processing_limit', detail: `The job took more than ${caps.seconds} s.` } as const;
  const cancelTimer = setAwakeTimeout(() => finish(tooSlow), caps.seconds * 1000);
  signal.addEventListener('abort', kill);
  if (signal.aborted) kill();
  child.stderr.on('data', (text) => process.stderr.write(text));
  // Its input stays open: the process ends when that closes.
  child.stdin.on('error', () => {}).write(`${JSON.stringify({ job: { ...job, files }, caps })}\n`);
  try {
    await Promise.all([once(child, 'close'), listen().catch(kill)]);
  } finally {
    cancelTimer();
    signal.removeEventListener('abort', kill);
  }
  signal.throwIfAborted();
  // A process that passes its memory cap is killed at once, with no time for a last word.
  if (!last) throw new PdfError('processing_limit', `The job crashed or passed ${caps.memoryBytes / 2 ** 20} MiB.`);
  if ('problem' in last) throw new PdfError(last.problem, last.detail);
  return last.outcome;
}
