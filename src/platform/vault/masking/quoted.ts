import { ESCAPE_STARTS, escapeAt } from './escapes.ts';
import { type Match, type Needle, viewOf } from './needles.ts';
import { type Skeleton, undecodedSkeletonOf } from './skeleton.ts';

const BACKSLASH = 0x5c;
const NEWLINE = 0x0a;
/** Each layer of quoting doubles the marks of the one inside it. */
const MOST_MARKS = 128;

const codesOf = (characters: string): number[] => [...Buffer.from(characters)];
/** What shells, languages, CSV, SQL, patterns and UTF-16 put between a value's characters. */
const marks = new Set(codesOf('\\\'"`$^[]\0'));
const escapeStarts = new Set(codesOf(ESCAPE_STARTS));
/** The rest of `%25` and `&amp;`. `escapeAt` would read on, and take the value's next characters for an escape. */
const ownEscapes = new Map([
  [0x25, '25'],
  [0x26, 'amp;'],
]);
const punctuation = new Set(codesOf('!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~'));

/** Letters and digits that stand in the skeleton of every quoted form, and how far into the value they begin. */
interface Anchor<N> {
  needle: N;
  letters: Uint8Array;
  lead: number;
}

const SAMPLE = 3;
const BYTES_PER_CHARACTER = 32;
const LONGEST_STRIDE = 16;
/** Reads a fourth byte, and drops it. */
const sampleAt = (view: DataView, at: number): number => Math.imul(view.getInt32(at, true) << 8, 0x9e3779b1) >>> 16;

/**
 * Finds values under any depth and mix of quoting: every character in order, as itself or as an escape, with only
 * quoting marks between. It is for the values whose skeleton is too short to be a match by itself.
 */
export class QuotedValues<N extends Needle> {
  readonly #places = new Map<number, { anchor: Anchor<N>; offset: number }[]>();
  readonly #unanchored: N[] = [];
  #filter: Uint8Array | undefined;
  /** Every anchor holds a sample that begins at a multiple of this. */
  #stride = LONGEST_STRIDE;

  add(needle: N): void {
    const anchor = anchorOf(needle);
    if (anchor.letters.length < SAMPLE) return void this.#unanchored.push(needle);
    this.#filter ??= new Uint8Array(1 << 16);
    this.#stride = Math.min(this.#stride, anchor.letters.length - SAMPLE + 1);
    for (let offset = 0; offset < this.#stride; offset++) {
      const sample = sampleAt(viewOf(Uint8Array.of(...anchor.letters.subarray(offset, offset + SAMPLE), 0)), 0);
      this.#filter[sample] = 1;
      this.#places.set(sample, [...(this.#places.get(sample) ?? []), { anchor, offset }]);
    }
  }

  find(text: Buffer, skeleton: Skeleton): Match<N>[] {
    const matches: Match<N>[] = [];
    const tryAt = (needle: N, start: number): void => {
      const end = endOfMatch(text, start, needle.bytes);
      if (end) matches.push({ needle, start, end });
    };
    for (const [{ needle, lead }, index] of this.#anchorsIn(skeleton)) {
      const last = skeleton.startOf(index);
      for (let start = Math.max(0, last - lead * BYTES_PER_CHARACTER); start <= last; start++) tryAt(needle, start);
    }
    for (const needle of this.#unanchored) {
      for (const opening of openingsOf(needle.bytes[0] as number)) {
        for (let at = text.indexOf(opening); at >= 0; at = text.indexOf(opening, at + 1)) tryAt(needle, at);
      }
    }
    return matches;
  }

  #anchorsIn({ bytes, length }: Skeleton): [Anchor<N>, number][] {
    const [filter, stride] = [this.#filter, this.#stride];
    const found: [Anchor<N>, number][] = [];
    if (!filter) return found;
    const [view, last] = [viewOf(bytes), length - SAMPLE];
    for (
      let at = nextHit(view, 0, last, stride, filter);
      at <= last;
      at = nextHit(view, at + stride, last, stride, filter)
    ) {
      for (const { anchor, offset } of this.#places.get(sampleAt(view, at)) ?? []) {
        const start = at - offset;
        if (start + anchor.letters.length <= length && holdsAt(bytes, start, anchor.letters))
          found.push([anchor, start]);
      }
    }
    return found;
  }
}

function nextHit(view: DataView, from: number, last: number, stride: number, filter: Uint8Array): number {
  let at = from;
  while (at <= last && filter[sampleAt(view, at)] === 0) at += stride;
  return at;
}

function holdsAt(bytes: Uint8Array, at: number, part: Uint8Array): boolean {
  for (let index = 0; index < part.length; index++) if (bytes[at + index] !== part[index]) return false;
  return true;
}

/** What in the value reads as an escape is decoded in some forms and not in others, so the anchor avoids it. */
function anchorOf<N extends Needle>(needle: N): Anchor<N> {
  const value = Buffer.from(needle.bytes);
  let best: Anchor<N> = { needle, letters: new Uint8Array(), lead: 0 };
  for (let [from, at] = [0, 0]; at <= value.length; at++) {
    const own = escapeAt(value, at);
    if (!own && at < value.length) continue;
    const letters = undecodedSkeletonOf(value.subarray(from, at));
    const lead = from + value.toString('latin1', from, at).search(/[a-z\d\x80-\xff]/i);
    if (letters.length > best.letters.length) best = { needle, letters, lead };
    from = at + (own?.length ?? 1);
    at = from - 1;
  }
  return best;
}

function openingsOf(first: number): (number | string)[] {
  const [character, hex] = [String.fromCharCode(first), first.toString(16)];
  if (!punctuation.has(first)) return [first];
  const entities = /["'<>]/.test(character) ? ['&#', '&quot', '&apos', '&lt', '&gt'] : [];
  return [first, `%${hex.toUpperCase()}`, `\\u00${hex}`, ...entities];
}

/** A backslash may be the value's own, a mark or the start of an escape, so each reading is tried, once. 0 if none fits. */
function endOfMatch(text: Buffer, start: number, value: Uint8Array): number {
  if (text[start] !== value[0] && !escapeStarts.has(text[start] as number)) return 0;
  const readings: [at: number, matched: number, skipped: number][] = [[start, 0, 0]];
  let tried: Set<number> | undefined;
  let end = 0;
  for (let reading = readings.pop(); reading; reading = readings.pop()) {
    let [at, matched, skipped] = reading;
    for (; matched < value.length && at < text.length && skipped <= MOST_MARKS; at++) {
      const byte = text[at] as number;
      if (escapeStarts.has(byte)) {
        tried ??= new Set();
        const state = (at - start) * value.length + matched;
        if (tried.has(state)) break;
        tried.add(state);
        for (const { length, bytes } of escapesAt(text, at)) {
          if (standsFor(bytes, value, matched)) readings.push([at + length, matched + bytes.length, 0]);
          else if (matched > 0 && bytes.every((each) => marks.has(each)))
            readings.push([at + length, matched, skipped + 1]);
        }
      }
      if (byte === value[matched]) [matched, skipped] = [matched + 1, 0];
      else if (matched > 0 && (marks.has(byte) || (byte === value[matched - 1] && punctuation.has(byte)))) skipped++;
      else break;
    }
    if (matched === value.length) end = Math.max(end, value.at(-1) === BACKSLASH ? pastDoubling(text, at) : at);
  }
  return end;
}

/** A last backslash is doubled by each layer. An odd one after those belongs to the closing quote. */
function pastDoubling(text: Buffer, at: number): number {
  let [from, to] = [at, at];
  while (text[from - 1] === BACKSLASH && at - from < MOST_MARKS) from--;
  while (text[to] === BACKSLASH && to - at < MOST_MARKS) to++;
  return to - from > 1 && (to - from) % 2 ? to - 1 : to;
}

function escapesAt(text: Buffer, at: number): { length: number; bytes: number[] }[] {
  const byte = text[at] as number;
  const [found, rest] = [escapeAt(text, at), ownEscapes.get(byte)];
  const escapes = found ? [{ length: found.length, bytes: [...found.bytes] }] : [];
  if (rest && text.toString('latin1', at + 1, at + 1 + rest.length) === rest)
    escapes.push({ length: 1 + rest.length, bytes: [byte] });
  return escapes;
}

/** `escapeAt` gives a line break for any control character. */
function standsFor(bytes: number[], value: Uint8Array, at: number): boolean {
  const isSame = (byte: number, own = 0x20): boolean => byte === own || (byte === NEWLINE && own < 0x20);
  return (
    bytes.length > 0 &&
    at + bytes.length <= value.length &&
    bytes.every((byte, index) => isSame(byte, value[at + index]))
  );
}
