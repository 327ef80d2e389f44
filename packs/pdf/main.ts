import { stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { type Handler, servePack, structured } from '../serve.ts';
import type { Caps, Job } from './job.ts';
import { pdfPack } from './pack.ts';
import { runJob } from './run-job.ts';

const caps: Caps = { seconds: 120, memoryBytes: 1024 ** 3 };
const inTurn = pLimit(2);

function handlerOf(action: Job['action'], fileName: string): Handler {
  return async ({ files, pages, output_folder }: Job & { output_folder: string }, call) => {
    const inputs = await Promise.all(files.map((file) => stat(file)));
    const outcome = await inTurn(() => runJob({ action, files, pages }, caps, call));
    await writeFile(join(output_folder, fileName), outcome.bytes, { flag: 'wx' });
    const saving = { percent_smaller: Math.floor(100 * (1 - outcome.bytes.length / (inputs[0]?.size ?? 1))) };
    return structured({ pages: outcome.pages, ...(action === 'compress' && saving) });
  };
}

servePack(pdfPack, {
  merge: handlerOf('merge', 'merged.pdf'),
  extract_pages: handlerOf('extract_pages', 'selected-pages.pdf'),
  compress: handlerOf('compress', 'compressed.pdf'),
});
