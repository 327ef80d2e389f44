import { setImmediate as nextTurn } from 'node:timers/promises';
import { decoded, folded, plainWordsOf, quotedWordsOf, unspacedWord, type Word } from './quoted-words.ts';

const MARKER = '[input]';
/** Words are compared by this many letters, so that one which a tool has cut short is found too. */
const STEM = 6;
/** A run of this many of the guest's words is a quotation, however ordinary they are. */
const PHRASE = 5;
/** Each costs a search of the whole input. Any further ones are removed unchecked. */
const FRAGMENTS_CHECKED = 16;
/** The characters that are read in one turn, and those read again so that no word is lost between two turns. */
const PIECE = 16_384;
const OVERLAP = 256;

/** What errors are made of. A long input has many of these by chance, and alone they tell nothing about a guest. */
const ordinary = new Set(
  `about access after all allowed already and any are argument arguments array bad because been before boolean but call
  can cannot characters check closed code column command connect connection could data database date denied did directory
  does empty error errors exceeded exception executing exist exists expected failed failure false field file for format
  found from further got has have how http https index information input int integer internal into invalid its json key
  large last least length less limit line list long may memory message method missing more most must name network none
  not null number object one only open out parse path permission please position range rate read received refused request
  required response result returned row server service short should size status str string such syntax table text than
  that the there this time timed timeout token too tool true try type unable unavailable unexpected unknown url use user
  valid validation value visit was were when which while will with without write you your`.split(/\s+/),
);

/** What the guest's values have in common with an error. */
interface Shared {
  stems: Set<string>;
  /** Stems that follow each other, with a space between. */
  pairs: Set<string>;
  /** Whole values that are shorter than a phrase, likewise. */
  values: Set<string>;
  /** Pieces of words. */
  fragments: Set<string>;
}

const stemOf = (word: string): string => word.slice(0, STEM);

/**
 * A tool's error without what it quotes of a guest's values. Tools escape, shorten and take apart what they quote, so
 * this goes by words. `ownWords` are the tool's names for things. The time is linear in the values' size.
 */
export async function redactInput(error: string, values: string[], ownWords: string[] = []): Promise<string> {
  const words = quotedWordsOf(error);
  const stems = words.map(({ text }) => stemOf(text));
  const own = new Set(plainWordsOf(ownWords.join(' ')));
  const fragments = words.filter((word) => mayBeCut(error, word) && !own.has(word.text));
  const checked = fragments.slice(0, FRAGMENTS_CHECKED).map(({ text }) => text);
  const shared = await sharedWith(stems, checked, values);
  const cut = new Set(fragments.filter(({ text }) => shared.fragments.has(text) || !checked.includes(text)));
  const isCut = (index: number): boolean => cut.has(words[index] as Word);
  const isShared = (index: number): boolean => isCut(index) || shared.stems.has(stems[index] as string);

  /** Whether the input has this word after the one before it. A piece of a word gets the benefit of the doubt. */
  function follows(index: number): boolean {
    if (shared.pairs.has(`${stems[index - 1]} ${stems[index]}`)) return true;
    if (!(isCut(index) || isCut(index - 1)) || !isShared(index)) return false;
    return !/\.{3}|…/.test(error.slice(words[index - 1]?.end, words[index]?.start));
  }

  function isTelling({ text }: Word): boolean {
    if (ordinary.has(text) || own.has(text) || unspacedWord.test(text)) return false;
    return text.length >= (/^[a-z]+$/.test(text) ? 3 : 2);
  }

  /** For a run of words that the input has in the same order. */
  function isQuotation(first: number, last: number): boolean {
    const run = words.slice(first, last + 1);
    if (run.length >= PHRASE || run.some((word) => cut.has(word) || isTelling(word))) return true;
    if (run.length > 1 && run.some(({ text }) => unspacedWord.test(text))) return true;
    const [{ start }, { end }] = [words[first], words[last]] as [Word, Word];
    const isInQuotes = /['"`“‘«]/.test(error.charAt(start - 1)) && /['"`”’»\\]/.test(error.charAt(end));
    if (isInQuotes && !run.every(({ text }) => own.has(text))) return true;
    return run.some((_, from) =>
      run.some((_, to) => to >= from && shared.values.has(stems.slice(first + from, first + to + 1).join(' '))),
    );
  }

  let [redacted, copied] = ['', 0];
  for (let first = 0, last = 0; first < words.length; first = ++last) {
    if (!isShared(first)) continue;
    while (follows(last + 1)) last++;
    if (!isQuotation(first, last)) continue;
    const between = error.slice(copied, (words[first] as Word).start);
    if (copied === 0 || /[^\s.…]/.test(between)) redacted += between + MARKER;
    copied = (words[last] as Word).end;
  }
  return redacted + error.slice(copied);
}

/** One pass over the values, which lets other runs go on meanwhile. */
async function sharedWith(errorStems: string[], fragments: string[], values: string[]): Promise<Shared> {
  const wanted = new Set(errorStems);
  const wantedPairs = new Set(errorStems.map((stem, index) => `${errorStems[index - 1]} ${stem}`));
  const shared: Shared = { stems: new Set(), pairs: new Set(), values: new Set(), fragments: new Set() };

  function read(text: string): void {
    const stems = plainWordsOf(text).map(stemOf);
    for (const [index, stem] of stems.entries()) {
      if (!wanted.has(stem)) continue;
      shared.stems.add(stem);
      const pair = `${stems[index - 1]} ${stem}`;
      if (index > 0 && wantedPairs.has(pair)) shared.pairs.add(pair);
    }
    if (stems.length < PHRASE && stems.every((stem) => wanted.has(stem))) shared.values.add(stems.join(' '));
    const whole = folded(text);
    for (const fragment of fragments) if (whole.includes(fragment)) shared.fragments.add(fragment);
  }

  let sinceTurn = 0;
  for (const value of values) {
    for (let at = 0; at < value.length; at += PIECE) {
      const piece = value.slice(at, at + PIECE + OVERLAP);
      // What looks like an escape in the value is decoded in one error, and escaped again in another.
      for (const spelling of new Set([piece, decoded(piece)])) read(spelling);
      sinceTurn += piece.length;
      if (sinceTurn < PIECE) continue;
      sinceTurn = 0;
      await nextTurn();
    }
  }
  return shared;
}

/** Whether a word may be a piece of a longer one: it touches an ellipsis, or the error breaks off with it. */
function mayBeCut(error: string, { text, start, end }: Word): boolean {
  return (
    /(\.{3}|…)['"\\]*$/.test(error.slice(Math.max(0, start - 6), start)) ||
    /^['"\\]*(\.{3}|…)/.test(error.slice(end, end + 6)) ||
    (end === error.length && text.length >= 3 && !ordinary.has(text))
  );
}
