import { Worker } from 'node:worker_threads';
import { builtPath } from '../../src/core/install.ts';
import type { Caps, Job } from './job.ts';

// The job runs on a second thread, so that this one can watch it. V8's heap limit alone would miss
// buffers, and an ordinary exit would wait for a thread that is busy in native code.
function die(): void {
  process.kill(process.pid, 'SIGKILL');
}

process.on('disconnect', die);
process.once('message', ({ job, caps }: { job: Job; caps: Caps }) => {
  const watch = setInterval(() => process.memoryUsage.rss() > caps.memoryBytes && die(), 5);
  const worker = new Worker(builtPath('children', 'pdf-work.js'), { workerData: job });
  worker.on('message', (message) => {
    if (!('fraction' in message)) clearInterval(watch);
    process.send?.(message);
  });
});
