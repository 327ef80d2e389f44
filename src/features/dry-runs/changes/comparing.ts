import { parseInSteps } from '../../../platform/system/parse-in-steps.ts';
import { inSlices } from '../../../platform/system/slices.ts';
import { Thread } from '../../../platform/system/thread.ts';
import type { Hunk } from '../contract/changes.ts';
import { hunksBetween, mergeText, withHunks } from './text.ts';
import { factsOf, type TextFacts } from './text-facts.ts';
import { asBuffer, type TextJobs } from './text-jobs.ts';

/** Within these, the work takes a few milliseconds at most, and less than asking the thread usually would. */
const QUICK_BYTES = 64 * 1024;
const QUICK_EDITS = 100;
const QUICK_MERGE_BYTES = 2048;

const thread = new Thread<unknown[], unknown>('text');

function onThread<Name extends keyof TextJobs>(
  name: Name,
  ...given: Parameters<TextJobs[Name]>
): Promise<ReturnType<TextJobs[Name]>> {
  return thread.call([name, ...given]) as Promise<ReturnType<TextJobs[Name]>>;
}

function quickHunks(before: Buffer, after: Buffer): Hunk[] | undefined {
  return before.length + after.length <= QUICK_BYTES ? hunksBetween(before, after, QUICK_EDITS) : undefined;
}

/** The functions of `text.ts`, which can take seconds, without holding up the service. */
export const compare = {
  async hunks(before: Buffer, after: Buffer): Promise<Hunk[]> {
    return (
      quickHunks(before, after) ?? ((await inSlices(parseInSteps(await onThread('hunks', before, after)))) as Hunk[])
    );
  },
  async facts(before: Buffer, after: Buffer): Promise<TextFacts> {
    const hunks = quickHunks(before, after);
    return hunks ? factsOf(hunks) : onThread('facts', before, after);
  },
  async merge(base: Buffer, ours: Buffer, theirs: Buffer): Promise<Buffer | undefined> {
    if (base.length + ours.length + theirs.length <= QUICK_MERGE_BYTES) return mergeText(base, ours, theirs);
    const merged = await onThread('merge', base, ours, theirs);
    return merged && asBuffer(merged);
  },
  async withHunks(before: Buffer, after: Buffer, hunks: Hunk[]): Promise<Buffer> {
    if (before.length + after.length <= QUICK_BYTES) return withHunks(before, after, hunks);
    return asBuffer(
      await onThread(
        'withHunks',
        before,
        after,
        hunks.map(({ lines, ...place }) => place),
      ),
    );
  },
};
