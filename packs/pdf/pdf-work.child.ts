import { readFileSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../src/platform/contract/errors.ts';
import { assemble } from './assemble.ts';
import { compress } from './compress.ts';
import { type Job, type JobMessage, type Outcome, PdfError, type Report } from './job.ts';
import { selectPages } from './page-selection.ts';
import { readPdf, type Source } from './read.ts';

/** The share of the progress bar that reading takes. */
const reading = 0.3;

async function work({ action, files, pages }: Job, report: Report): Promise<Outcome> {
  const sources: Source[] = [];
  for (const file of files) {
    sources.push(await readPdf(readFileSync(file)));
    report((reading * sources.length) / files.length);
  }
  const reportRest: Report = (fraction) => report(reading + fraction * (0.95 - reading));
  if (action === 'compress') return compress(sources[0] as Source, reportRest);
  const parts = sources.map((source) => ({ source, chosen: selectPages(pages ?? '1-', source.pages.length) }));
  return assemble(parts, reportRest);
}

function send(message: JobMessage): void {
  parentPort?.postMessage(message);
}

let reported = 0;
try {
  const outcome = await work(workerData, (fraction) => {
    if (fraction < reported + 0.02) return;
    reported = fraction;
    send({ fraction });
  });
  send({ outcome });
} catch (error) {
  if (error instanceof PdfError) send({ problem: error.reason, detail: error.detail });
  // Too deep for the stack, or too long for a buffer or a string.
  else if (error instanceof RangeError) send({ problem: 'processing_limit', detail: error.message });
  else send({ problem: 'invalid_pdf', detail: `The PDF could not be read: ${messageOf(error)}` });
}
