import { fork } from 'node:child_process';
import { once } from 'node:events';
import { builtPath } from '../../src/core/install.ts';
import type { Call } from '../serve.ts';
import { type Caps, type Job, type JobMessage, type Outcome, PdfError } from './job.ts';

/** Runs one job in a process of its own, which has ended by the time this settles. */
export async function runJob(job: Job, caps: Caps, { signal, report }: Call): Promise<Outcome> {
  signal.throwIfAborted();
  const child = fork(builtPath('children', 'pdf-guard.js'), {
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const stop = (): boolean => child.kill('SIGKILL');
  let last: Exclude<JobMessage, { fraction: number }> | undefined;
  const finish = (message: typeof last): void => {
    last ??= message;
    stop();
  };
  const tooSlow = { problem: 'processing_limit', detail: `The job took more than ${caps.seconds} s.` } as const;
  const timer = setTimeout(finish, caps.seconds * 1000, tooSlow);
  signal.addEventListener('abort', stop);
  child.on('message', (message: JobMessage) => {
    if ('fraction' in message) report(Math.round(message.fraction * 100), 100);
    else finish(message);
  });
  child.send({ job, caps });
  try {
    await once(child, 'close');
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
  }
  signal.throwIfAborted();
  // A process that passes its memory cap is killed at once, with no time for a last word.
  if (!last) throw new PdfError('processing_limit', `The job crashed or passed ${caps.memoryBytes / 2 ** 20} MiB.`);
  if ('problem' in last) throw new PdfError(last.problem, last.detail);
  return last.outcome;
}
