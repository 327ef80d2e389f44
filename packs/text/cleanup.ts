import { countSegments } from './segments.ts';

export interface CleanupInput {
  text: string;
  mode: 'keep' | 'upper' | 'lower';
  preserve_lines: boolean;
}

const lineBreaks = /[\n\v\f\r\u0085\u2028\u2029]+/;
/** A zero-width space is left alone inside a word, where Thai and Khmer use it to allow a line break. */
const spaces = /(?<!\u200b)\u200b*[\t\p{Zs}][\t\p{Zs}\u200b]*/gu;
const blankLine = /^\u200b*$/;
const beyondAscii = /[^\n -~]/;

const cases: Record<CleanupInput['mode'], (text: string) => string> = {
  keep: (text) => text,
  upper: (text) => text.toUpperCase(),
  lower: (text) => text.toLowerCase(),
};

export function cleanUp(input: CleanupInput): { text: string; characters: number; lines: number } {
  const lines = input.text
    .replaceAll('\ufeff', '')
    .split(lineBreaks)
    .map((line) => line.replace(spaces, ' ').trim())
    .filter((line) => !blankLine.test(line));
  const text = cases[input.mode](lines.join(input.preserve_lines ? '\n' : ' '));
  return {
    text,
    characters: beyondAscii.test(text) ? countSegments(new Intl.Segmenter('en'), text) : text.length,
    lines: input.preserve_lines ? lines.length : Math.min(lines.length, 1),
  };
}
