import { characterAt } from './edges.ts';

interface Stretch {
  start: number;
  end: number;
}

/** What lies between a name and its value in a `.env` file, JSON, YAML, `declare -p` or a printed dictionary. */
const separator = /^[\\"'\] \t]*(?:=>?|:)[\\"'` \t]*/;
export const LONGEST_SEPARATOR = 64;

/** Whether a stretch neither begins nor ends in the middle of a word. */
export function standsAlone(text: Buffer, { start, end }: Stretch): boolean {
  const joins = (at: number): boolean => /^[a-z\d]{2}$/i.test(characterAt(text, at - 1) + characterAt(text, at));
  const followsEscape = (): boolean =>
    /\\[nrt]$|\[[\d;]*[mK]$/.test(text.toString('latin1', Math.max(0, start - 12), start));
  return (!joins(start) || followsEscape()) && !joins(end);
}

/** Each place where `word` stands alone in the text. */
export function* wordsIn(text: Buffer, word: Uint8Array): Generator<Stretch> {
  for (let start = text.indexOf(word); start >= 0; start = text.indexOf(word, start + 1)) {
    const found = { start, end: start + word.length };
    if (standsAlone(text, found)) yield found;
  }
}

/** Where `name` is given this value. */
export function* assignmentsIn(text: Buffer, name: string, value: Uint8Array): Generator<Stretch> {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    const from = at + Buffer.byteLength(name);
    const between = separator.exec(text.toString('latin1', from, from + LONGEST_SEPARATOR))?.[0];
    if (between === undefined) continue;
    // The value may itself begin with a quote.
    const offset = text.subarray(from, from + between.length + value.length).indexOf(value);
    const found = { start: from + offset, end: from + offset + value.length };
    if (offset > 0 && standsAlone(text, found)) yield found;
  }
}
