import { structuredPatch } from 'diff';
import { diff3Merge } from 'node-diff3';
import type { Hunk } from '../contract/changes.ts';

/** Past these, a file is one hunk, and is not merged. The work grows with their squares. */
const EDITED_LINES = 2000;
const MATCHING_PAIRS = 3_000_000;

export function isText(bytes: Buffer | undefined): bytes is Buffer {
  return bytes !== undefined && !bytes.includes(0);
}

/** Latin-1 keeps every byte, whatever the file's encoding. */
function linesOf(bytes: Buffer): string[] {
  return bytes.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** With `mostEdits`, it gives nothing rather than look further than that. */
export function hunksBetween(before: Buffer, after: Buffer, mostEdits?: number): Hunk[] | undefined {
  const options = { context: 3, maxEditLength: mostEdits ?? EDITED_LINES };
  const hasBoth = before.length > 0 && after.length > 0;
  const patch = hasBoth
    ? structuredPatch('', '', before.toString('latin1'), after.toString('latin1'), '', '', options)
    : undefined;
  if (hasBoth && !patch && mostEdits) return undefined;
  return (patch?.hunks ?? wholeHunk(linesOf(before), linesOf(after))).map((hunk) => ({
    ...hunk,
    lines: hunk.lines.map((line) => (/[\x80-\xff]/.test(line) ? Buffer.from(line, 'latin1').toString() : line)),
  }));
}

function wholeHunk(before: string[], after: string[]): Hunk[] {
  const signed = (sign: string, lines: string[]): string[] =>
    lines.flatMap((line) =>
      line.endsWith('\n') ? sign + line.slice(0, -1) : [sign + line, '\\ No newline at end of file'],
    );
  const lines = [...signed('-', before), ...signed('+', after)];
  return lines.length > 0 ? [{ oldStart: 1, oldLines: before.length, newStart: 1, newLines: after.length, lines }] : [];
}

/** `before`, with only these of the hunks that lead to `after`, in their order. */
export function withHunks(before: Buffer, after: Buffer, hunks: Omit<Hunk, 'lines'>[]): Buffer {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  let [text, next] = ['', 0];
  for (const { oldStart, oldLines, newStart, newLines } of hunks) {
    text += old.slice(next, oldStart - 1).join('') + fresh.slice(newStart - 1, newStart - 1 + newLines).join('');
    next = oldStart - 1 + oldLines;
  }
  return Buffer.from(text + old.slice(next).join(''), 'latin1');
}

/** Both sides' edits, unless they meet. */
export function mergeText(base: Buffer, ours: Buffer, theirs: Buffer): Buffer | undefined {
  const [original, left, right] = [linesOf(base), linesOf(ours), linesOf(theirs)];
  const shortest = Math.min(original.length, left.length, right.length);
  const isShared = (index: number): boolean =>
    original.at(index) === left.at(index) && left.at(index) === right.at(index);
  let [head, tail] = [0, 0];
  while (head < shortest && isShared(head)) head++;
  while (head + tail < shortest && isShared(-1 - tail)) tail++;
  const middle = (lines: string[]): string[] => lines.slice(head, lines.length - tail);
  if (matchingPairs(middle(original), [...middle(left), ...middle(right)]) > MATCHING_PAIRS) return undefined;
  const regions = diff3Merge(middle(left), middle(original), middle(right));
  if (regions.some(({ conflict }) => conflict)) return undefined;
  const lines = [original.slice(0, head), ...regions.map(({ ok = [] }) => ok), original.slice(original.length - tail)];
  return Buffer.from(lines.flat().join(''), 'latin1');
}

function matchingPairs(some: string[], others: string[]): number {
  const counts = new Map<string, number>();
  for (const line of some) counts.set(line, (counts.get(line) ?? 0) + 1);
  return others.reduce((pairs, line) => pairs + (counts.get(line) ?? 0), 0);
}
