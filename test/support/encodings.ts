import { execFileSync } from 'node:child_process';

const piped = (script) => (value) => execFileSync('bash', ['-c', script], { input: value, encoding: 'utf8' });
const base64 = (text) => Buffer.from(text).toString('base64');
const hex = (text) => Buffer.from(text).toString('hex');
const eachByte = (write) => (value) =>
  [...Buffer.from(value)].map((byte) => write(byte.toString(16).padStart(2, '0'))).join('');
const eachCharacter = (write) => (value) => [...value].map(write).join('');
const json = (value) => JSON.stringify(value).slice(1, -1);
const separated = (separator) => (value) => [...value].join(separator);

/** Ways in which programs print a value, written apart from the masker's own. Real programs make those that they can. */
export const encodings = {
  literal: (value) => value,
  base64,
  'base64 after a prefix of 1': (value) => base64(`:${value}`),
  'base64 after a prefix of 2': (value) => base64(`u:${value}`),
  'base64 before a newline': (value) => base64(`${value}\n`),
  'base64 inside JSON': (value) => base64(JSON.stringify({ id: 1, token: value })),
  base64url: (value) => Buffer.from(value).toString('base64url'),
  'base64 wrapped at 76': (value) => piped('base64')(`${'.'.repeat(50)}${value}`),
  'base64 wrapped at 64': (value) => piped('base64 -w 64')(`${'.'.repeat(43)}${value}`),
  base32: piped('base32'),
  'base32 after a prefix': (value) => piped('base32')(`ab${value}`),
  hex,
  'hex in capitals': (value) => hex(value).toUpperCase(),
  xxd: (value) => piped('xxd')(`KEY=${value}\n`),
  'od -tx1': piped('od -tx1 -v'),
  'od -tx1z': piped('od -Ax -tx1z -v'),
  'od -c': piped('LC_ALL=C od -c -v'),
  'od -x': piped('od -x -v'),
  od: piped('od -v'),
  'percent-encoding': encodeURIComponent,
  'form encoding': (value) => new URLSearchParams({ v: value }).toString().slice(2),
  'percent-encoding in lower case': eachByte((digits) => `%${digits}`),
  'partial percent-encoding': eachCharacter((one, at) =>
    at % 3 === 0 ? eachByte((digits) => `%${digits}`)(one) : encodeURI(one),
  ),
  'JSON escapes': json,
  '\\u escapes': (value) => value.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  '\\x escapes': eachByte((digits) => `\\x${digits}`),
  'XML entities': (value) =>
    value.replace(/[&<>"']/g, (mark) => `&${{ '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' }[mark]};`),
  'decimal HTML entities': eachCharacter((one) => `&#${one.codePointAt(0)};`),
  'hex HTML entities': eachCharacter((one) => `&#x${one.codePointAt(0).toString(16)};`),
  'escaped quotes': (value) => value.replaceAll('"', '\\"'),
  'doubled quotes': (value) => value.replaceAll("'", "''"),
  'set -x': piped('read -r -d "" v; { set -x; : "$v"; } 2>&1'),
  'printf %q': piped('read -r -d "" v; printf %q "$v"'),
  'numbered lines': piped('cat -n'),
  reversed: (value) => [...value].reverse().join(''),
  'separated by spaces': separated(' '),
  'separated by dots': separated('.'),
  'separated by #': separated('#'),
  'UTF-16': (value) => Buffer.from(value, 'utf16le'),
  'base64 of UTF-16': (value) => Buffer.from(value, 'utf16le').toString('base64'),
  'colour codes inside': eachCharacter((one, at) => (at % 4 === 2 ? `\x1b[01;31m\x1b[K${one}\x1b[m\x1b[K` : one)),
  'cut off at the end': (value) => [...value].slice(0, -4).join(''),
  'cut off at the start': (value) => [...value].slice(4).join(''),
  'base64 of base64': (value) => base64(base64(value)),
  'hex of base64': (value) => hex(base64(value)),
  'base64 of hex': (value) => base64(hex(value)),
  'percent-encoded base64': (value) => encodeURIComponent(base64(value)),
  'percent-encoded twice': (value) => encodeURIComponent(encodeURIComponent(value)),
  'JSON inside JSON': (value) => json(json(value)),
};

const lettersOf = (text) =>
  Buffer.from(text)
    .toString('latin1')
    .replace(/[^a-z\d]/gi, '');

/**
 * Whether masked text still shows eight letters or digits in a row from a value's form. What the encoder
 * also prints for another value of that length, such as a prefix, an offset or a PEM frame, does not count.
 */
export function stillShows(masked, value, encode) {
  const decoy = value.replace(/(-----[A-Z ]+-----)|./gu, (one, frame) => frame ?? 'Z'.repeat(Buffer.byteLength(one)));
  const rests = Buffer.from(masked)
    .toString('latin1')
    .split(/\xc2\xabsecret:\w+\xc2\xbb/);
  const parts = rests
    .map((rest) => lettersOf(Buffer.from(rest, 'latin1')))
    .flatMap((rest) => Array.from({ length: rest.length - 7 }, (_, at) => rest.slice(at, at + 8)));
  if (parts.length === 0) return false;
  const [form, harmless] = [lettersOf(encode(value)), lettersOf(encode(decoy))];
  return parts.some((part) => form.includes(part) && !harmless.includes(part));
}
