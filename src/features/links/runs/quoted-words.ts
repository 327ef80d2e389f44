/** A word of a text, with its place there. */
export interface Word {
  /** In lower case, without accents, and with its escapes decoded. */
  text: string;
  start: number;
  end: number;
}

/** Scripts without spaces, and symbols, count one character as a word. */
const unspaced = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{So}`;
export const unspacedWord = new RegExp(`^[${unspaced}]`, 'u');
const word = new RegExp(String.raw`(?!\p{P})[${unspaced}]|\p{N}{1,64}|(?:(?![${unspaced}])[\p{L}\p{M}]){1,64}`, 'gu');

/** As JSON, Python, a URL or HTML writes a character, even twice over. */
const anEscape =
  /(?:%(?:25)?[\da-fA-F]{2}|\\{1,4}x[\da-fA-F]{2}){1,1024}|\\{1,4}(?:u[\da-fA-F]{4}|U00[01][\da-f]{5}|[nrtbf])|&(?:#\d{1,6}|#x[\da-fA-F]{1,5}|amp|lt|gt|quot|apos);/g;

function decodeEscape(written: string): string {
  if (/^(%|\\+x)/.test(written)) {
    const bytes = Buffer.from(written.replace(/%25(?=[\da-f]{2})|%|\\+x/gi, ''), 'hex');
    // Python writes a text's own code points in the same way as the bytes of UTF-8.
    return bytes.toString().includes('\ufffd') ? bytes.toString('latin1') : bytes.toString();
  }
  const [, hex, decimal] = /^(?:\\+u|&#x)([\da-f]+)|^&#(\d+)/i.exec(written) ?? [];
  const code = hex ? Number.parseInt(hex, 16) : Number(decimal ?? 32);
  return code <= 0x10ffff ? String.fromCodePoint(code) : ' ';
}

export function decoded(text: string): string {
  return text.replace(anEscape, decodeEscape);
}

export function folded(text: string): string {
  // A sigma's lower case depends on its place in the word.
  const lower = text.toLowerCase().replaceAll('ς', 'σ');
  return /[^\0-~]/.test(lower)
    ? lower
        .normalize('NFD')
        .replace(/[\u0300-\u036f]/g, '')
        .normalize()
    : lower;
}

/** The folded words of a text, as it stands. */
export function plainWordsOf(text: string): string[] {
  return folded(text).match(word) ?? [];
}

/** The words of a short text, however it has escaped them. */
export function quotedWordsOf(text: string): Word[] {
  let plain = '';
  /** For each character of `plain`, the part of the text that it came from. */
  const sources: [start: number, end: number][] = [];
  let at = 0;
  function copyUpTo(end: number): void {
    plain += text.slice(at, end);
    for (; at < end; at++) sources.push([at, at + 1]);
  }
  for (const { 0: written, index } of text.matchAll(anEscape)) {
    copyUpTo(index);
    at += written.length;
    const characters = decodeEscape(written);
    plain += characters;
    for (let count = 0; count < characters.length; count++) sources.push([index, at]);
  }
  copyUpTo(text.length);
  return Array.from(plain.matchAll(word), ({ 0: found, index }) => ({
    text: folded(found),
    start: sources[index]?.[0] as number,
    end: sources[index + found.length - 1]?.[1] as number,
  }));
}
