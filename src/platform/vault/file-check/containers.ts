import { type Decoder, fromAscii85, fromBase64, fromHex, inflated, zlibInflated } from './decoders.ts';
import type { Reader } from './reader.ts';

/** How a zip, a gzip file and a PDF begin in base64. */
export const base64Starts = 'UEsDB[AB]|H4sI[A-H]|JVBERi0';

/** A filter that is named here without a decoder can hold text, and cannot be read. The others are for pictures. */
const pdfFilters: Record<string, Decoder | undefined> = {
  FlateDecode: zlibInflated,
  ASCII85Decode: fromAscii85,
  ASCIIHexDecode: fromHex,
  LZWDecode: undefined,
  BrotliDecode: undefined,
};

/** Each is long enough not to turn up by chance in a picture or a film. */
const signatures = new RegExp(
  Object.entries({
    zip: String.raw`PK\x03\x04[\0-\x3f][\0-\x13][^]{2}[\0-\x63]\0`,
    gzip: String.raw`\x1f\x8b\x08[\0-\x1f][^]{4}[\0\x02\x04][\0-\x13\xff]`,
    base64: String.raw`[\n"',>](?:${base64Starts})[\w+/-]{16}`,
    // xz, 7z, RAR and bzip2.
    unreadable: String.raw`\xfd7zXZ\0|7z\xbc\xaf\x27\x1c|Rar!\x1a\x07|BZh[1-9]1AY&SY`,
    pdf: String.raw`%PDF-\d`,
    encrypted: String.raw`/Encrypt\s{0,8}[\d<]`,
    filter: `/(?:${Object.keys(pdfFilters).join('|')})`,
    stream: String.raw`[>\s]stream *(?:\r\n|\n|\r)`,
    endOfObject: 'endobj',
  })
    .map(([name, pattern]) => `(?<${name}>${pattern})`)
    .join('|'),
);
/** Zstandard, LZ4 and compress, whose signatures are so short that they count only at the start. */
const unreadableStarts = ['\x28\xb5\x2f\xfd', '\x04\x22\x4d\x18', '\x1f\x9d\x90'];
const base64Start = new RegExp(`^(?:${base64Starts})`);

/**
 * Stops the reader at each packed part of a file, and gives the decoders that unpack it, outermost first. Parts are
 * found by their signatures, wherever they lie, so a tar file needs no reader. Throws at one that cannot be unpacked.
 */
export async function* packedParts(reader: Reader): AsyncGenerator<Decoder[]> {
  const head = await reader.peek(8);
  if (unreadableStarts.some((start) => head.startsWith(start))) throw unreadable();
  if (base64Start.test(head)) yield [fromBase64];
  let isPdf = false;
  let filters: string[] = [];
  for (let match = await reader.seek(signatures); match; match = await reader.seek(signatures)) {
    const found = match.groups as Record<string, string | undefined>;
    if (found.unreadable || (isPdf && found.encrypted)) throw unreadable();
    if (found.zip) {
      if (await enterZipEntry(reader)) yield [inflated];
    } else if (found.gzip) {
      await enterGzip(reader);
      yield [inflated];
    } else if (found.base64) {
      reader.skip(1);
      yield [fromBase64];
    } else {
      reader.skip(match[0].length);
      isPdf ||= Boolean(found.pdf);
      const isPacked = found.stream && filters.length > 0 && !/^\s{0,2}endstream/.test(await reader.peek(11));
      if (isPacked) yield filters.map(decoderOf);
      if (!found.filter) filters = [];
      else if (isPdf && filters.push(found.filter.slice(1)) > 8) throw unreadable();
    }
  }
}

/** Moves past an entry's header, and says whether deflated data follows. A stored entry is read where it lies. */
async function enterZipEntry(reader: Reader): Promise<boolean> {
  const [ENCRYPTED, SIZE_FOLLOWS, STORED, DEFLATED] = [1, 8, 0, 8];
  const header = await reader.take(30);
  const [flags, method] = [header.readUInt16LE(6), header.readUInt16LE(8)];
  if (flags & ENCRYPTED || (method !== STORED && method !== DEFLATED)) throw unreadable();
  await reader.take(header.readUInt16LE(26) + header.readUInt16LE(28));
  return method === DEFLATED && (header.readUInt32LE(18) > 0 || Boolean(flags & SIZE_FOLLOWS));
}

/** Moves past the header of RFC 1952. */
async function enterGzip(reader: Reader): Promise<void> {
  const [CHECKSUM, EXTRA, NAME, COMMENT] = [2, 4, 8, 16];
  const flags = (await reader.take(10)).readUInt8(3);
  if (flags & EXTRA) await reader.take((await reader.take(2)).readUInt16LE());
  for (const text of [NAME, COMMENT]) if (flags & text && (await reader.seek(/\0/))) reader.skip(1);
  if (flags & CHECKSUM) await reader.take(2);
}

function decoderOf(filter: string): Decoder {
  const decoder = pdfFilters[filter];
  if (!decoder) throw unreadable();
  return decoder;
}

function unreadable(): Error {
  return new Error('It is encrypted, or packed in a way that cannot be read.');
}
