import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Masking } from '../types.ts';
import { packedParts } from './containers.ts';
import type { Decoder } from './decoders.ts';
import { Reader } from './reader.ts';

/** `unchecked`: the file could not be read to its end, so it may hold a secret. */
export type Verdict = 'clean' | 'secret' | 'unchecked';
type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export const checkLimits = {
  /** For all the files of one check together. */
  unpackedBytes: 512 * 2 ** 20,
  /** What a part counts for at least, which bounds their number. */
  bytesPerPart: 4096,
  /** Containers within containers. */
  depth: 5,
};

/** This much is searched between two turns of the event loop, with the end of what came before. */
const WINDOW_BYTES = 128 * 1024;
const OVERLAP_BYTES = 32 * 1024;

class SecretFound extends Error {}

/** Searches files for secrets, as they are and unpacked. It holds only a small window of each in memory. */
export class FileCheck {
  #room: number;

  constructor(
    private readonly maskings: Masking[],
    private readonly limits = checkLimits,
  ) {
    this.#room = limits.unpackedBytes;
  }

  holdsSecret(text: string): boolean {
    return this.maskings.some((masking) => masking.mask(text) !== text);
  }

  /** Never rejects. */
  async verdictOn(chunks: Chunks): Promise<Verdict> {
    try {
      await this.#search(chunks, 0);
      return 'clean';
    } catch (error) {
      return error instanceof SecretFound ? 'secret' : 'unchecked';
    }
  }

  async #search(chunks: Chunks, depth: number): Promise<void> {
    if (depth > this.limits.depth) throw new Error('It is nested too deeply.');
    const searched = this.#searched(chunks);
    const reader = new Reader(searched);
    try {
      for await (const decoders of packedParts(reader)) {
        this.#spend(this.limits.bytesPerPart);
        await this.#unpack(reader, decoders, depth);
      }
    } finally {
      await searched.return(undefined);
    }
  }

  async #unpack(reader: Reader, [decode, ...inner]: Decoder[], depth: number): Promise<void> {
    const decoded = this.#counted((decode as Decoder)(reader));
    try {
      await (inner.length > 0 ? this.#unpack(new Reader(decoded), inner, depth) : this.#search(decoded, depth + 1));
    } finally {
      await decoded.return(undefined);
    }
  }

  async *#counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      this.#spend(chunk.length);
      await nextTurn();
      yield chunk;
    }
  }

  /** Passes the bytes on once they have been searched. */
  async *#searched(chunks: Chunks): AsyncGenerator<Buffer> {
    let before = Buffer.alloc(0);
    for await (const fresh of windowsOf(chunks)) {
      const window = Buffer.concat([before, fresh]);
      for (const text of readingsOf(window)) {
        await nextTurn();
        if (this.holdsSecret(text)) throw new SecretFound();
      }
      before = window.subarray(-OVERLAP_BYTES);
      yield fresh;
    }
  }

  #spend(bytes: number): void {
    this.#room -= bytes;
    if (this.#room < 0) throw new Error('It unpacks to too much.');
  }
}

async function* windowsOf(chunks: Chunks): AsyncGenerator<Buffer> {
  let held: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    held = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    for (; held.length >= WINDOW_BYTES; held = held.subarray(WINDOW_BYTES)) yield held.subarray(0, WINDOW_BYTES);
  }
  if (held.length > 0) yield held;
}

/** The ways in which a program may show these bytes as text. */
function* readingsOf(bytes: Buffer): Generator<string> {
  const text = bytes.toString();
  yield text;
  // A word processor splits a word where its style changes, and a PDF wherever it adjusts the spacing.
  if (/<\/[a-z][\w:]{0,40}>/i.test(text)) yield text.replace(/<[^<>]*>/g, '');
  if (/[)>\]] ?T[Jj]\s/.test(text)) yield text.replace(/\)[^()]{0,200}\(|>[^<>]{0,200}</g, '');
  // UTF-16 shows itself by its byte order mark, or by a few Latin letters.
  if (!/^(\xff\xfe|\xfe\xff)|([ -~]\0){4}/.test(bytes.toString('latin1'))) return;
  for (const start of [0, 1]) {
    const units = Buffer.from(bytes.subarray(start, bytes.length - ((bytes.length - start) % 2)));
    yield units.toString('utf16le');
    yield units.swap16().toString('utf16le');
  }
}
