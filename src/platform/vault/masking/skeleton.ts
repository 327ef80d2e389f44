import { dumpLineAt, nextOffsetLine } from './dumps.ts';
import { ESCAPE_STARTS, escapeAt } from './escapes.ts';
import { viewOf } from './needles.ts';

const BACKSLASH = 0x5c;
const SPECIAL = 1;
/** Finding where a byte came from takes a walk of at most this length. */
const LONGEST_STRETCH = 256;

const tableOf = (pattern: RegExp): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, code) => Number(pattern.test(String.fromCharCode(code))));
const controlLetters = tableOf(/[nrtbf]/);
const mayContinueEscape = tableOf(/[\da-fA-F#glnquUx\\[(]/);

/** By byte: its folded form if it is kept, `SPECIAL` if it needs a closer look, and otherwise 0. */
const classes = Uint8Array.from({ length: 256 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (ESCAPE_STARTS.includes(character)) return SPECIAL;
  if (code >= 0x80) return code;
  return /[a-z\d]/i.test(character) ? character.toLowerCase().charCodeAt(0) : 0;
});

/** Writes every byte and advances only past a kept one, so that it need not branch. Returns the new length. */
function keep(bytes: Uint8Array, length: number, folded: number): number {
  bytes[length] = folded;
  return length + ((folded + 255) >> 8);
}

/**
 * A text's letters and digits, in lower case, with escapes decoded. Quoting, wrapping, colours, separators
 * and most escaping leave a value's skeleton as it was, so one search finds all of those forms.
 */
export class Skeleton {
  bytes = new Uint8Array(0);
  length = 0;
  /** For each escape and each stretch of plain text, where it begins in the text and in `bytes`. */
  #stretchStarts: number[] = [];
  #stretchIndexes: number[] = [];
  #text: Buffer = Buffer.alloc(0);
  #view = viewOf(this.#text);

  /** Takes the place of the text read before, and reuses its memory. */
  read(text: Buffer): this {
    if (this.bytes.length <= text.length) this.bytes = new Uint8Array(2 * text.length + 1);
    this.#stretchStarts = [];
    this.#stretchIndexes = [];
    this.#text = text;
    this.#view = viewOf(text);
    this.length = 0;
    let at = this.#readDumpLine(0);
    while (at < text.length) {
      const lineStart = nextOffsetLine(text, at);
      at = this.#readUpTo(at, lineStart);
      if (at === lineStart) at = this.#readDumpLine(at);
    }
    return this;
  }

  /** Where in the text the source of this byte begins. */
  startOf(index: number): number {
    let [stretch, past] = [0, this.#stretchIndexes.length];
    while (past - stretch > 1) {
      const middle = (stretch + past) >> 1;
      if ((this.#stretchIndexes[middle] as number) <= index) stretch = middle;
      else past = middle;
    }
    let at = this.#stretchStarts[stretch] as number;
    if (classes[this.#text[at] as number] === SPECIAL) return at;
    for (let kept = this.#stretchIndexes[stretch] as number; ; at++) {
      if (classes[this.#text[at] as number] && kept++ === index) return at;
    }
  }

  endOf(index: number): number {
    const start = this.startOf(index);
    return start + (escapeAt(this.#text, start)?.length ?? 1);
  }

  #beginStretch(at: number): void {
    this.#stretchStarts.push(at);
    this.#stretchIndexes.push(this.length);
  }

  /** Returns where it stopped, which a last escape may put past `end`. */
  #readUpTo(from: number, end: number): number {
    let at = from;
    while (at < end) {
      at = this.#readPlain(at, end);
      if (at < end) at = this.#readEscape(at);
    }
    return at;
  }

  #readPlain(from: number, end: number): number {
    const text = this.#text;
    let at = from;
    while (at < end && classes[text[at] as number] !== SPECIAL) {
      this.#beginStretch(at);
      const stop = Math.min(end, at + LONGEST_STRETCH);
      for (at = this.#readWords(at, stop); at < stop; at++) {
        const folded = classes[text[at] as number] as number;
        if (folded === SPECIAL) break;
        this.length = keep(this.bytes, this.length, folded);
      }
    }
    return at;
  }

  /** The hot loop, four bytes at a time. */
  #readWords(from: number, end: number): number {
    const view = this.#view;
    const bytes = this.bytes;
    let length = this.length;
    let at = from;
    for (; at + 4 <= end; at += 4) {
      const word = view.getInt32(at, true);
      const a = classes[word & 255] as number;
      const b = classes[(word >> 8) & 255] as number;
      const c = classes[(word >> 16) & 255] as number;
      const d = classes[word >>> 24] as number;
      if (a === SPECIAL || b === SPECIAL || c === SPECIAL || d === SPECIAL) break;
      length = keep(bytes, keep(bytes, keep(bytes, keep(bytes, length, a), b), c), d);
    }
    this.length = length;
    return at;
  }

  #readEscape(at: number): number {
    const next = this.#text[at + 1] as number;
    // Source code is full of `\n`, `\"` and `&&`, which need no pattern.
    if (this.#text[at] === BACKSLASH && controlLetters[next]) return at + 2;
    if (!mayContinueEscape[next]) return at + 1;
    const found = escapeAt(this.#text, at);
    this.#beginStretch(at);
    for (const byte of found?.bytes ?? []) {
      const folded = classes[byte] as number;
      if (folded > SPECIAL) this.bytes[this.length++] = folded;
    }
    return at + (found?.length ?? 1);
  }

  #readDumpLine(lineStart: number): number {
    const line = dumpLineAt(this.#text, lineStart);
    if (!line) return lineStart;
    this.#readUpTo(line.dataStart, line.dataEnd);
    return line.end;
  }
}

export function skeletonOf(text: Buffer): Uint8Array {
  const { bytes, length } = new Skeleton().read(text);
  return bytes.slice(0, length);
}

/** The skeleton with nothing decoded: what remains when each of the text's characters was escaped. */
export function undecodedSkeletonOf(text: Buffer): Uint8Array {
  const bytes = new Uint8Array(text.length);
  let length = 0;
  for (const byte of text) if ((classes[byte] as number) > SPECIAL) bytes[length++] = classes[byte] as number;
  return bytes.subarray(0, length);
}
