import { dumpLineAt } from './dumps.ts';
import { ESCAPE_STARTS, escapeAt } from './escapes.ts';

const NEWLINE = 0x0a;
const BACKSLASH = 0x5c;
const SPECIAL = 1;

const tableOf = (pattern: RegExp): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, code) => Number(pattern.test(String.fromCharCode(code))));
const controlLetters = tableOf(/[nrtbf]/);
const mayContinueEscape = tableOf(/[\da-fA-F#glnquUx\\[(]/);

/** By byte: its folded form if it is kept, `SPECIAL` if it needs a closer look, and otherwise 0. */
const classes = Uint8Array.from({ length: 256 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (code === NEWLINE || ESCAPE_STARTS.includes(character)) return SPECIAL;
  if (code >= 0x80) return code;
  return /[a-z\d]/i.test(character) ? character.toLowerCase().charCodeAt(0) : 0;
});

/**
 * A text's letters and digits, in lower case, with escapes decoded. Quoting, wrapping, colours, separators
 * and most escaping leave a value's skeleton as it was, so one search finds all of those forms.
 */
export class Skeleton {
  bytes = new Uint8Array(0);
  length = 0;
  /** Where in the text each byte came from. */
  starts = new Int32Array(0);
  #text: Buffer = Buffer.alloc(0);

  /** Takes the place of the text read before, and reuses its memory. */
  read(text: Buffer): this {
    if (this.bytes.length <= text.length) {
      this.bytes = new Uint8Array(2 * text.length + 1);
      this.starts = new Int32Array(2 * text.length + 1);
    }
    this.#text = text;
    this.length = 0;
    let at = this.#readDumpLine(0);
    while (at < text.length) {
      at = this.#readPlain(at, text.length);
      if (at < text.length) at = text[at] === NEWLINE ? this.#readDumpLine(at + 1) : this.#readEscape(at);
    }
    return this;
  }

  /** Where in the text the source of this byte ends. */
  endOf(index: number): number {
    const start = this.starts[index] as number;
    return start + (escapeAt(this.#text, start)?.length ?? 1);
  }

  /** The hot loop. It writes every byte and advances only past kept ones, so that it need not branch on them. */
  #readPlain(from: number, end: number): number {
    const { bytes, starts } = this;
    const text = this.#text;
    let length = this.length;
    let at = from;
    for (; at < end; at++) {
      const folded = classes[text[at] as number] as number;
      if (folded === SPECIAL) break;
      bytes[length] = folded;
      starts[length] = at;
      length += (folded + 255) >> 8;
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
    for (const byte of found?.bytes ?? []) {
      const folded = classes[byte] as number;
      if (folded <= SPECIAL) continue;
      this.bytes[this.length] = folded;
      this.starts[this.length++] = at;
    }
    return at + (found?.length ?? 1);
  }

  #readDumpLine(lineStart: number): number {
    const line = dumpLineAt(this.#text, lineStart);
    if (!line) return lineStart;
    let at = line.dataStart;
    while (at < line.dataEnd) {
      at = this.#readPlain(at, line.dataEnd);
      if (at < line.dataEnd) at = this.#readEscape(at);
    }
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
