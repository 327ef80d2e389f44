import { constants, createInflateRaw } from 'node:zlib';
import type { Reader } from './reader.ts';

/** Decodes what a reader has next, and leaves the reader just after it. */
export type Decoder = (reader: Reader) => AsyncGenerator<Buffer>;

const STEP_BYTES = 64 * 1024;

/** Raw deflate, on another thread. Data that is cut short gives what it has; damaged data throws. */
export async function* inflated(reader: Reader): AsyncGenerator<Buffer> {
  const inflate = createInflateRaw({ chunkSize: STEP_BYTES, finishFlush: constants.Z_SYNC_FLUSH });
  /** After an error, a write is never answered. */
  let stopWaiting: ((value?: unknown) => void) | undefined;

  async function feed(): Promise<void> {
    for (let ahead = await reader.peek(); ahead && !inflate.destroyed; ahead = await reader.peek()) {
      const [step, before] = [Buffer.from(ahead.slice(0, STEP_BYTES), 'latin1'), inflate.bytesWritten];
      await new Promise<unknown>((resolve) => {
        stopWaiting = resolve;
        inflate.write(step, resolve);
      });
      reader.skip(inflate.bytesWritten - before);
      if (inflate.bytesWritten - before < step.length) break;
    }
    inflate.end();
  }

  const feeding = feed().catch((error) => void inflate.destroy(error));
  try {
    yield* inflate;
  } finally {
    inflate.destroy();
    stopWaiting?.();
    await feeding;
  }
}

/** Deflate behind zlib's header. The checksum is not read, as many PDFs have a wrong one. */
export async function* zlibInflated(reader: Reader): AsyncGenerator<Buffer> {
  const header = await reader.take(2);
  if (header.length < 2) return;
  if ((header.readUInt8(0) & 0x0f) !== 8 || header.readUInt16BE(0) % 31 !== 0) throw new Error('It is not zlib data.');
  yield* inflated(reader);
}

/** For an encoding as text, in which each `group` of digits decodes by itself. It ends at what `end` matches. */
function digitDecoder(end: RegExp, group: number, decode: (digits: string) => Buffer, expand = (text: string) => text) {
  return async function* (reader: Reader): AsyncGenerator<Buffer> {
    let digits = '';
    for (let isLast = false; !isLast; ) {
      const ahead = (await reader.peek()).slice(0, STEP_BYTES);
      const text = ahead.slice(0, end.exec(ahead)?.index);
      reader.skip(text.length);
      isLast = ahead === '' || text.length < ahead.length;
      digits += expand(text.replace(/[\s\0]/g, ''));
      const whole = isLast ? digits.length : digits.length - (digits.length % group);
      yield decode(digits.slice(0, whole));
      digits = digits.slice(whole);
    }
  };
}

export const fromBase64: Decoder = digitDecoder(/[^\w+/\r\n-]/, 4, (digits) => Buffer.from(digits, 'base64'));
export const fromHex: Decoder = digitDecoder(/[^\da-f\s]/i, 2, (digits) => Buffer.from(digits, 'hex'));
export const fromAscii85: Decoder = digitDecoder(/[^!-uz\s\0]/, 5, ascii85, (text) => text.replaceAll('z', '!!!!!'));

function ascii85(digits: string): Buffer {
  const groups = Math.ceil(digits.length / 5);
  const [padded, bytes] = [digits.padEnd(5 * groups, 'u'), Buffer.alloc(4 * groups)];
  for (let group = 0; group < groups; group++) {
    let value = 0;
    for (let at = 5 * group; at < 5 * group + 5; at++) value = value * 85 + padded.charCodeAt(at) - 33;
    bytes.writeUInt32BE(value >>> 0, 4 * group);
  }
  return bytes.subarray(0, digits.length - groups);
}
