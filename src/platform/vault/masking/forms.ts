import { isAscii } from 'node:buffer';
import { integerOf } from './private-keys.ts';
import { isSpecific } from './specific.ts';

/** A value in an encoding that its skeleton does not survive. */
export interface Encoded {
  text: string;
  /** Characters for each byte of the value. */
  growth: number;
  /** Base64 and base32 share their first and last characters with the bytes around the value. */
  hasFringe: boolean;
}

const MOST = 0.7;
const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&apos;' };

const everyByte = (spell: (byte: number) => string): string[] => Array.from({ length: 256 }, (_, byte) => spell(byte));
const decimal = everyByte(String);
const signed = everyByte((byte) => String((byte << 24) >> 24));
const octal = everyByte((byte) => byte.toString(8).padStart(3, '0'));
const prefixed = everyByte((byte) => `0x${byte.toString(16)}`);

const jsonEscaped = (value: string): string => JSON.stringify(value).slice(1, -1);
const percentEncoded = (value: string): string => encodeURIComponent(Buffer.from(value).toString());

export const reversed = (value: string): string => [...value].reverse().join('');

/** The usual quotings. A skeleton finds these too, but not the punctuation at their ends, nor a value made of it. */
export function quotedForms(value: string): string[] {
  const percent = percentEncoded(value);
  const strict = percent.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  const forms = [
    value,
    jsonEscaped(value),
    ...[percent, strict].flatMap((form) => [
      form,
      form.replaceAll('%20', '+'),
      form.replace(/%../g, (code) => code.toLowerCase()),
    ]),
    value.replace(/[&<>"']/g, (mark) => entities[mark] as string),
    value.replaceAll('"', '\\"'),
    // Python's `ascii` and Perl write these by their code point, and not as UTF-8.
    value.replace(/[\x80-\xff]/g, (letter) => `\\x${letter.charCodeAt(0).toString(16)}`),
    value.replaceAll("'", "''"),
    value.replaceAll("'", "'\\''"),
    value.replace(/[ !"#$&'()*,;<>?[\\\]^`{|}]/g, '\\$&'),
  ];
  return [...new Set(forms)];
}

function base32(bytes: Buffer): string {
  const text = Buffer.alloc(Math.floor((bytes.length * 8) / 5));
  let [length, bits, count] = [0, 0, 0];
  for (const byte of bytes) {
    bits = (bits << 8) | byte;
    for (count += 8; count >= 5; count -= 5) text[length++] = BASE32.charCodeAt((bits >>> (count - 5)) & 31);
  }
  return text.toString('latin1');
}

/** For each place that the value can have in a group, the characters that it alone decides. */
function* aligned(bytes: Buffer, group: number, bits: number, encode: (bytes: Buffer) => string): Generator<Encoded> {
  for (let shift = 0; shift < group; shift++) {
    const [start, end] = [Math.ceil((shift * 8) / bits), Math.floor(((shift + bytes.length) * 8) / bits)];
    const text = encode(Buffer.concat([Buffer.alloc(shift), bytes])).slice(start, end);
    yield { text, growth: 8 / bits, hasFringe: true };
  }
}

const base64Forms = (bytes: Buffer): Encoded[] => [...aligned(bytes, 3, 6, (shifted) => shifted.toString('base64'))];
const hexForm = (bytes: Buffer): Encoded => ({ text: bytes.toString('hex'), growth: 2, hasFringe: false });

/** `od` and `hexdump` print 16-bit words, low byte last, unless told otherwise. `xxd -e` prints 32-bit ones. */
function* wordForms(bytes: Buffer): Generator<Encoded> {
  for (const shift of [0, 1]) {
    const words = Array.from({ length: (bytes.length - shift) >> 1 }, (_, at) => bytes.readUInt16LE(shift + 2 * at));
    yield { text: words.map((word) => word.toString(16).padStart(4, '0')).join(''), growth: 2, hasFringe: false };
    yield { text: words.map((word) => word.toString(8).padStart(6, '0')).join(''), growth: 3, hasFringe: false };
  }
  for (const shift of [0, 1, 2, 3]) {
    const rest = bytes.subarray(shift);
    yield hexForm(Buffer.from(rest.subarray(0, rest.length & ~3)).swap32());
  }
}

/** `od -c` prints the bytes outside ASCII in octal. */
function characterDumpForms(bytes: Buffer): Encoded[] {
  if (isAscii(bytes)) return [];
  const text = Array.from(bytes, (byte) => (byte < 0x80 ? String.fromCharCode(byte) : byte.toString(8))).join('');
  return [{ text, growth: text.length / bytes.length, hasFringe: false }];
}

/** How JavaScript, Python, Go and Rust print bytes; Java's have a sign, C's a prefix, and `od -b` uses octal. */
function* byteListForms(bytes: Buffer): Generator<Encoded> {
  for (const spellings of isAscii(bytes) ? [decimal, octal, prefixed] : [decimal, signed, octal, prefixed]) {
    const text = Array.from(bytes, (byte) => spellings[byte]).join('');
    yield { text, growth: text.length / bytes.length, hasFringe: false };
  }
}

/** A value outside ASCII, as programs print it that expect another character set. */
export function misreadForms(value: string): string[] {
  const bytes = Buffer.from(value);
  if (isAscii(bytes)) return [];
  const latin1 = bytes.toString('latin1');
  const hexOf = (letter: string): string => letter.charCodeAt(0).toString(16);
  const metaOf = (code: number): string =>
    code < 0x20 || code === 0x7f ? `M-^${String.fromCharCode(code ^ 0x40)}` : `M-${String.fromCharCode(code)}`;
  const withoutThem = value.replace(/\P{ASCII}/gu, '');
  return [
    latin1,
    // Without `stream`, some versions of Node decode this as Latin-1.
    new TextDecoder('windows-1252').decode(bytes, { stream: true }),
    latin1.replace(/[=\x80-\xff]/g, (letter) => `=${hexOf(letter)}`),
    latin1.replace(/[\x80-\xff]/g, (letter) => metaOf(letter.charCodeAt(0) - 0x80)),
    value.replace(/[\x80-\xff]/g, (letter) => `\\x${hexOf(letter)}`),
    value.normalize('NFC'),
    value.normalize('NFD'),
    // A question mark or a dot stands for each such letter. What remains must still be most of the value.
    ...(withoutThem.length >= value.length * MOST && isSpecific(withoutThem.replace(/\W/g, '')) ? [withoutThem] : []),
  ];
}

/** Each is made only as it is asked for, since together they are a hundred times the value's size. */
export function* encodedForms(value: string): Generator<Encoded> {
  const bytes = Buffer.from(value);
  const once = [...base64Forms(bytes), hexForm(bytes)];
  const inner = [
    ...once.map(({ text, growth }) => ({ bytes: Buffer.from(text), growth })),
    ...[...new Set([jsonEscaped(value), percentEncoded(value)])]
      .filter((form) => form !== value)
      .map((form) => ({ bytes: Buffer.from(form), growth: 1 })),
    { bytes: Buffer.from(value, 'utf16le'), growth: 2 },
  ];
  yield* once;
  yield* aligned(bytes, 5, 5, base32);
  yield* wordForms(bytes);
  yield* characterDumpForms(bytes);
  yield* byteListForms(bytes);
  for (const { bytes, growth } of inner) {
    for (const outer of [...base64Forms(bytes), hexForm(bytes)]) yield { ...outer, growth: outer.growth * growth };
  }
}

/** How programs print a key's number. They differ in its leading zeros. */
export function numberForms(bytes: Buffer): Encoded[] {
  const integer = integerOf(bytes);
  return [
    ...base64Forms(bytes),
    { text: integer.toString(16), growth: 2, hasFringe: false },
    { text: integer.toString(), growth: 2.5, hasFringe: false },
  ];
}
