import { countSegments } from './segments.ts';

export interface ReadingInput {
  text: string;
  /** Units a minute. */
  speed: number;
}

/** Scripts that are read a character, or a syllable, at a time. */
const syllabic = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Bopomofo}\p{sc=Yi}ーｰ`;
/** Scripts without spaces between words, for which ICU has a dictionary. */
const unspaced = String.raw`\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const letter = String.raw`[[\p{L}\p{N}]--[${syllabic}${unspaced}ﾞﾟ]]`;
/** Marks, joiners and soft hyphens belong to their word; a zero-width space ends it. */
const attached = String.raw`[[\p{M}\p{Cf}]--[\u200b]]`;
/** As in "don't", "well-known", "col·lecció" and "1,000.5". */
const inner = String.raw`['’\-‐‑·_׳״]|(?<=\p{Nd})[.,:٫٬](?=\p{Nd})`;
const unit = new RegExp(
  `[${syllabic}]|([${unspaced}]+)|${letter}(?:[${letter}${attached}]+|(?:${inner})(?=${letter}))*`,
  'gv',
);

/** A unit is a word, or one Chinese or Japanese character. */
export function readingTime({ text, speed }: ReadingInput): { units: number; seconds: number } {
  let units = 0;
  const phrases: string[] = [];
  for (const [, phrase] of text.matchAll(unit)) {
    if (phrase) phrases.push(phrase);
    else units++;
  }
  if (phrases.length > 0) units += countSegments(new Intl.Segmenter('en', { granularity: 'word' }), phrases.join(' '));
  return { units, seconds: Math.max(1, Math.ceil((units * 60) / speed)) };
}

/** The estimate in a sentence, no more exact than it deserves. */
export function inWords(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  const [amount, name] =
    seconds < 60 ? [seconds, 'second'] : minutes < 90 ? [minutes, 'minute'] : [minutes / 60, 'hour'];
  const style = { style: 'unit', unit: name, unitDisplay: 'long', maximumFractionDigits: 1 } as const;
  return `About ${amount.toLocaleString('en', style)} to read.`;
}
