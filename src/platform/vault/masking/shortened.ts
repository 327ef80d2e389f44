import { GRAM } from './needles.ts';
import { isSpecific, unguessableLength } from './specific.ts';

const ELLIPSES = ['...', '…'];
/** What test runners and tables put for the middle of a long value. */
const GAP = /\.{2,3}|\xe2\x80\xa6|\[\d+ chars\]|\*{3,}/.source;
const gapAhead = new RegExp(`^(?:${GAP})`);
const gapBehind = new RegExp(`(?:${GAP})$`);
const LONGEST_GAP = 16;
/** Longer ends are found as parts. */
const LONGEST_END = 11;
const TELLING_END = 4;
const TELLING_PART = 5;
const TELLING_RANDOM_PART = 3.5;
const MOST = 0.7;

/** The ends of a value that are too short to be found alone, with the ellipsis that a program puts beside them. */
export function shortenedForms(value: string): string[] {
  const lengths = Array.from({ length: LONGEST_END - 4 }, (_, index) => index + 5).filter(
    (each) => each < value.length,
  );
  const isTelling = (end: string): boolean => unguessableLength(end) >= TELLING_END;
  const starts = lengths.map((length) => value.slice(0, length)).filter(isTelling);
  const ends = lengths.map((length) => value.slice(-length)).filter(isTelling);
  // Hermes and many dashboards show a token's first few characters and its last four.
  const pairs = value.length < 18 ? [] : [3, 4, 5, 6, 7, 8].map((length) => [value.slice(0, length), value.slice(-4)]);
  return ELLIPSES.flatMap((ellipsis) => [
    ...starts.map((start) => start + ellipsis),
    ...ends.map((end) => ellipsis + end),
    ...pairs.map((pair) => pair.join(ellipsis)),
  ]);
}

/** Whether a part is too odd to be chance, or is most of the value and more than one of its words. */
export function isRevealingPart(part: string, value: string): boolean {
  const surprise = unguessableLength(part);
  // What reads like a word in a random value is there by chance.
  const isRandom = unguessableLength(value) >= value.length / 2;
  if (surprise >= (isRandom ? TELLING_RANDOM_PART : TELLING_PART)) return true;
  return part.length >= value.length * MOST && isSpecific(part) && (surprise >= 1 || part.length > LONGEST_END);
}

/** Most of a value so short that this is less than a needle. */
export function shortParts(value: string): string[] {
  const length = Math.max(GRAM - 2, Math.ceil(value.length * MOST));
  return [GRAM - 2, GRAM - 1]
    .filter((size) => size >= length)
    .flatMap((size) => Array.from({ length: value.length - size + 1 }, (_, at) => value.slice(at, at + size)))
    .filter((part) => unguessableLength(part) >= TELLING_END);
}

/** Where one end of a value was found beside a gap, takes in the other end, however short it is. */
export function addOtherEnd(span: { start: number; end: number }, text: Buffer, value: Buffer): void {
  const around = (from: number, to: number): string => text.toString('latin1', Math.max(0, from), to);
  const overlap = (fits: (length: number) => boolean): number => {
    let length = Math.min(value.length, 4 * LONGEST_END);
    while (length > 0 && !fits(length)) length--;
    return length;
  };
  const found = around(span.start, span.end);
  const ahead = gapBehind.test(found) ? '' : gapAhead.exec(around(span.end, span.end + LONGEST_GAP))?.[0];
  if (ahead !== undefined) {
    const from = span.end + ahead.length;
    const length = overlap((each) => value.subarray(-each).equals(text.subarray(from, from + each)));
    if (length) span.end = from + length;
  }
  const behind = gapAhead.test(found) ? '' : gapBehind.exec(around(span.start - LONGEST_GAP, span.start))?.[0];
  if (behind !== undefined) {
    const to = span.start - behind.length;
    const length = overlap((each) => each <= to && value.subarray(0, each).equals(text.subarray(to - each, to)));
    if (length) span.start = to - length;
  }
}
