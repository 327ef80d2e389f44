import type { Steps } from '../../system/slices.ts';
import { PieceTable } from './piece-table.ts';

/** The length of the pieces by which needles are looked up, and so of the shortest needle. */
export const GRAM = 8;
/** The filter is asked at every fourth byte, about five bytes. Every piece holds one such sample, wherever it starts. */
const STRIDE = 4;
const FILTER_WORDS = 1 << 16;
const PIECE_WORDS = FILTER_WORDS >> 2;
/** A repetitive needle would otherwise make each look-up as long as itself. */
const MOST_REPEATS = 32;
const PIECES_A_STEP = 2048;

export interface Needle {
  bytes: Uint8Array;
  /** Any run of this many of its bytes is a match. */
  least: number;
  /** With this, only a run that it accepts. */
  accepts?(run: Uint8Array): boolean;
}

export interface Match<N> {
  needle: N;
  start: number;
  end: number;
}

export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function hashAt(view: DataView, at: number): number {
  return (Math.imul(view.getInt32(at, true), 0x9e3779b1) ^ Math.imul(view.getInt32(at + 4, true), 0x85ebca6b)) >>> 2;
}

/** A sample is the last byte of one word and all of the next, so a scan reads each word once. */
function sampleOf(byte: number, word: number): number {
  return Math.imul(word ^ Math.imul(byte, 0x85ebca6b), 0x9e3779b1) >>> 2;
}

/** Two bits of one word, so that a miss costs one read and few misses pass. */
const bitsOf = (hash: number): number => (1 << (hash >>> 9)) | (1 << (hash >>> 4));
const wordOf = (hash: number): number => hash >>> 14;

/** Finds any number of needles in one pass: a bit filter, a look-up of the pieces that pass, and a comparison outwards. */
export class Needles<N extends Needle> {
  readonly #filter = new Int32Array(FILTER_WORDS);
  /** A bit for each piece, which spares most look-ups in the table. */
  readonly #pieceBits = new Int32Array(PIECE_WORDS);
  readonly #pieces = new PieceTable();
  readonly #needles: N[] = [];

  *add(needle: N): Steps<void> {
    const number = this.#needles.push(needle) - 1;
    const view = viewOf(needle.bytes);
    const last = needle.bytes.length - GRAM;
    // Every run of `least` bytes then holds a whole piece.
    const step = needle.least - GRAM + 1;
    for (let offset = 0; offset < last; yield) {
      const end = Math.min(last, offset + PIECES_A_STEP * step);
      for (; offset < end; offset += step) this.#index(number, view, offset);
    }
    this.#index(number, view, last);
  }

  *find(text: Uint8Array): Generator<Match<N>> {
    const view = viewOf(text);
    const last = text.length - GRAM;
    for (let at = this.#nextHit(view, 0, last); at <= last; at = this.#nextHit(view, at + 1, last)) {
      const match = this.#longestAt(text, at, hashAt(view, at));
      if (!match) continue;
      yield match;
      at = Math.max(at, match.end - GRAM);
    }
  }

  #index(needle: number, view: DataView, offset: number): void {
    for (let at = offset; at < offset + STRIDE; at++) {
      const sample = sampleOf(view.getUint8(at), view.getInt32(at + 1, true));
      (this.#filter[wordOf(sample)] as number) |= bitsOf(sample);
    }
    const hash = hashAt(view, offset);
    (this.#pieceBits[wordOf(hash) >> 2] as number) |= 1 << hash;
    this.#pieces.add(hash, needle, offset, MOST_REPEATS);
  }

  #nextHit(view: DataView, from: number, last: number): number {
    const pieceBits = this.#pieceBits;
    for (let first = from; first <= last; first += STRIDE) {
      first = nextPassing(view, first, last, this.#filter);
      for (let at = first; at < first + STRIDE && at <= last; at++) {
        const hash = hashAt(view, at);
        if ((pieceBits[wordOf(hash) >> 2] as number) & (1 << hash) && this.#pieces.has(hash)) return at;
      }
    }
    return last + 1;
  }

  #longestAt(text: Uint8Array, at: number, hash: number): Match<N> | undefined {
    let longest: Match<N> | undefined;
    for (const [number, offset] of this.#pieces.placesOf(hash)) {
      const needle = this.#needles[number] as N;
      const { bytes, least } = needle;
      let [before, after] = [0, 0];
      while (offset + after < bytes.length && bytes[offset + after] === text[at + after]) after++;
      while (before < offset && bytes[offset - before - 1] === text[at - before - 1]) before++;
      if (before + after < least) continue;
      const [start, end] = [at - before, at + after];
      if (needle.accepts?.(text.subarray(start, end)) === false) continue;
      if (!longest) longest = { needle, start, end };
      else {
        const isLonger = end - start > longest.end - longest.start;
        longest = {
          needle: isLonger ? needle : longest.needle,
          start: Math.min(start, longest.start),
          end: Math.max(end, longest.end),
        };
      }
    }
    return longest;
  }
}

/** The hot loop: the next stride whose sample passes the filter, or one past `last`. */
function nextPassing(view: DataView, from: number, last: number, filter: Int32Array): number {
  let first = from;
  for (let before = view.getInt32(first, true); first <= last; first += STRIDE) {
    const word = view.getInt32(first + STRIDE, true);
    const sample = sampleOf(before >>> 24, word);
    const bits = bitsOf(sample);
    if (((filter[wordOf(sample)] as number) & bits) === bits) break;
    before = word;
  }
  return first;
}
