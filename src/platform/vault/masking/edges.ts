import { escapeAt } from './escapes.ts';

/** The punctuation before a value's first letter, nearest first, and after its last. */
export interface Edges {
  before: number[];
  after: number[];
}

interface Stretch {
  start: number;
  end: number;
}

const LONGEST_EDGE = 16;
const BYTES_PER_MARK = 32;
/** A backslash, quote or separator may stand between two marks. */
const SLACK = 4;
const base64Character = /[\w+/-]/;

export function characterAt(text: Buffer, at: number): string {
  return String.fromCharCode(text[at] ?? 0);
}

export function edgesOf(value: string): Edges {
  const marks = (characters: string): number[] => [...Buffer.from(/^[ -/:-@[-`{-~]*/.exec(characters)?.[0] ?? '')];
  const end = [...value.slice(-LONGEST_EDGE)].reverse().join('');
  return { before: marks(value.slice(0, LONGEST_EDGE)).reverse(), after: marks(end).reverse() };
}

/** A skeleton's match runs from letter to letter. This takes in the value's punctuation around it. */
export function addEdges(span: Stretch, text: Buffer, { before, after }: Edges): void {
  const from = Math.max(0, span.start - before.length * BYTES_PER_MARK);
  const to = Math.min(text.length, span.end + after.length * BYTES_PER_MARK);
  span.start = farthest(before, charactersIn(text, from, span.start).reverse())?.start ?? span.start;
  span.end = farthest(after, charactersIn(text, span.end, to))?.end ?? span.end;
}

/** Takes in the base64 characters that hold the value's first and last bits, and the padding. */
export function addBase64Ends(span: Stretch, text: Buffer): void {
  const { start, end } = span;
  while (span.start > start - 2 && base64Character.test(characterAt(text, span.start - 1))) span.start--;
  while (span.end < end + 3 && base64Character.test(characterAt(text, span.end))) span.end++;
  while (span.end < end + 9 && characterAt(text, span.end) === '=') span.end++;
}

function charactersIn(text: Buffer, from: number, to: number): (Stretch & { code: number })[] {
  const characters = [];
  for (let start = from; start < to; ) {
    const { length, bytes } = escapeAt(text, start) ?? { length: 1, bytes: text.subarray(start, start + 1) };
    const [code] = bytes;
    if (code !== undefined) characters.push({ code, start, end: start + length });
    start += length;
  }
  return characters;
}

function farthest(marks: number[], characters: (Stretch & { code: number })[]): Stretch | undefined {
  let at = -1;
  for (const mark of marks) {
    const next = characters
      .slice(at + 1, at + 1 + SLACK)
      .findIndex(({ code }) => code === mark || /[a-z\d\n]/i.test(String.fromCharCode(code)));
    if (next < 0 || characters[at + 1 + next]?.code !== mark) break;
    at += 1 + next;
  }
  return characters[at];
}
