import type { Finder } from './finder.ts';
import { Skeleton } from './skeleton.ts';

/** The most bytes that one character of a form takes up, with its escapes and colours. */
const BYTES_PER_CHARACTER = 32;
/** Fewer letters than this begin some form at the end of most texts. */
const SHORTEST_START = 4;

/** Masks bytes as they arrive, wherever the chunks are cut. Each method returns what may now be shown. */
export class MaskingStream {
  hasMasked = false;
  /** What is held back, after as much of what was shown as a match can reach into. */
  #kept: Buffer = Buffer.alloc(0);
  #shown = 0;
  #endsInMarker = false;
  readonly #margin: number;

  constructor(private readonly finder: Finder) {
    this.#margin = finder.reach * BYTES_PER_CHARACTER;
  }

  push(chunk: Uint8Array): Buffer {
    this.#kept = Buffer.concat([this.#kept, chunk]);
    return this.#showUpTo(this.#kept.length - this.#margin);
  }

  /** For when the writer pauses, as at a prompt: holds back only what looks like the start of a secret. */
  settle(): Buffer {
    const text = this.#kept;
    const skeleton = new Skeleton().read(text);
    const exact = longestStart(text, this.finder.exactForms);
    const letters = longestStart(skeleton.bytes.subarray(0, skeleton.length), this.finder.skeletonForms);
    const isPrompt = /[:?>] $/.test(text.toString('latin1', text.length - 2));
    const skeletal = letters >= SHORTEST_START && !isPrompt ? skeleton.startOf(skeleton.length - letters) : undefined;
    return this.#showUpTo(Math.min(text.length - exact, skeletal ?? text.length));
  }

  end(): Buffer {
    return this.#showUpTo(this.#kept.length);
  }

  #showUpTo(limit: number): Buffer {
    if (limit <= this.#shown) return Buffer.alloc(0);
    const text = this.#kept;
    const parts: Buffer[] = [];
    let shown = this.#shown;
    for (const { start, end, marker } of this.finder.find(text)) {
      if (end <= shown) continue;
      if (start >= limit) break;
      if (start >= shown || !this.#endsInMarker) parts.push(text.subarray(shown, start), Buffer.from(marker));
      shown = end;
      this.#endsInMarker = true;
      this.hasMasked = true;
    }
    if (shown < limit) {
      parts.push(text.subarray(shown, limit));
      shown = limit;
      this.#endsInMarker = false;
    }
    const dropped = Math.max(0, limit - this.#margin);
    this.#kept = text.subarray(dropped);
    this.#shown = shown - dropped;
    return parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts);
  }
}

/** The length of the longest end of `text` with which a form begins, and which is too short to match yet. */
function longestStart(text: Uint8Array, forms: { bytes: Uint8Array; least: number }[]): number {
  let longest = 0;
  for (const { bytes, least } of forms) {
    for (let length = Math.min(least - 1, text.length); length > longest; length--) {
      let same = 0;
      while (same < length && bytes[same] === text[text.length - length + same]) same++;
      if (same === length) longest = length;
    }
  }
  return longest;
}
