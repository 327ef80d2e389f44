import { createInterface } from 'node:readline';
import { Worker } from 'node:worker_threads';
import { builtPath } from '../../src/platform/system/install.ts';
import { writeMessage } from './channel.ts';
import type { Caps, Job } from './job.ts';

// The job runs on a second thread, so that this one can watch it. V8's heap limit alone would miss
// buffers, and an ordinary exit would wait for a thread that is busy in native code.
function die(): void {
  process.kill(process.pid, 'SIGKILL');
}

const input = createInterface({ input: process.stdin }).on('close', die);
process.stdout.on('error', die);
input.once('line', (line) => {
  const { job, caps }: { job: Job; caps: Caps } = JSON.parse(line);
  const watch = setInterval(() => process.memoryUsage.rss() > caps.memoryBytes && die(), 5);
  const worker = new Worker(builtPath('children', 'pdf-work.js'), { workerData: job, stdout: true });
  // What the PDF library prints must not be read as a message.
  worker.stdout.pipe(process.stderr);
  worker.on('message', (message) => {
    if (!('fraction' in message)) clearInterval(watch);
    writeMessage(process.stdout, message);
  });
});
