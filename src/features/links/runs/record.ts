import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../platform/contract/errors.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { inSlices, type Steps } from '../../../platform/system/slices.ts';
import { type LongText, stringifyInSteps } from '../../../platform/system/stringify-in-steps.ts';
import type { Files } from '../files/index.ts';
import type { LinkRow } from '../links/link-table.ts';
import { endOf } from '../links/status.ts';
import type { DispatchOptions, Job } from './dispatch.ts';
import { type Ending, endingWith } from './endings.ts';
import type { ResultTable } from './result-table.ts';

export interface RecordOptions extends DispatchOptions {
  results: ResultTable;
  files: Files;
}

/** The guest hears of an ending only once it is on disk, so a full disk is waited out until `givesUp`. Never rejects. */
export async function record(job: Job, given: Ending, options: RecordOptions, givesUp: () => boolean): Promise<void> {
  const { platform, links, runs, results } = options;
  const { run, row } = job;
  const { ending, guestJson } = await inSlices(serialise(run.id, given));
  const hasLinkEnded = (): boolean => endOf(links.find(run.link.id) as LinkRow) !== undefined;
  const hasParts = guestJson.parts.length > 1;
  let isKept: boolean;
  for (;;) {
    try {
      if (hasParts && !hasLinkEnded()) await results.saveParts(row.seq, guestJson);
      isKept = !hasLinkEnded();
      const awaitsGuest = !run.isWatched && !ending.error;
      const result = { run: row.seq, link: run.link.seq, awaitsGuest, guestJson, ownerDetail: ending.detail };
      await Promise.all([runs.end(row, ending), isKept && results.keep(result)]);
      break;
    } catch (error) {
      platform.log.error({ err: error }, "a run's ending could not be saved");
      // They may be what fills the disk.
      await results.removeParts(row.seq).catch(() => {});
      if (givesUp()) return;
      await sleep(1000);
    }
  }
  run.end(guestJson);
  if (run.link.runsUsed + 1 === run.link.runsLimit && !ending.refunded) {
    platform.notices.emit('notice', { kind: 'used_up', text: `The link "${run.link.title}" has no runs left.` });
  }
  platform.changes.emit('runs');
  try {
    if (job.files && hasLinkEnded()) await options.files.purge(run.link.id);
    if (hasParts && !isKept) await results.removeParts(row.seq).then(() => platform.store.scrub());
    await results.trim();
  } catch (err) {
    platform.log.error({ err }, 'files or results that are due for removal remain');
  }
}

function* serialise(id: string, ending: Ending): Steps<{ ending: Ending; guestJson: LongText }> {
  const { state, result, error, refunded } = ending;
  let fault: string;
  try {
    const guestJson = yield* stringifyInSteps({ id, state, result, error, refunded });
    if (guestJson.bytes <= limits.resultBytes) return { ending, guestJson };
    fault = `The result has ${guestJson.bytes} bytes; the limit is ${limits.resultBytes}.`;
  } catch (tooDeep) {
    fault = messageOf(tooDeep);
  }
  return yield* serialise(id, endingWith('result_too_large', fault));
}
