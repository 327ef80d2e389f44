/** What an escape sequence stands for. */
export interface Escape {
  length: number;
  /** UTF-8. Empty for a colour code, and a line break for any control character. */
  bytes: Iterable<number>;
}

export const ESCAPE_STARTS = '%&\\\x1b';
const LONGEST = 40;

type Reader = [pattern: RegExp, decode: (...groups: string[]) => Iterable<number>];

const named: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ' };
const nothing = (): number[] => [];
const byte = (digits: string): number[] => [Number.parseInt(digits, 16)];
const codePoint = (code: number): Iterable<number> => (code > 0x10ffff ? [] : Buffer.from(String.fromCodePoint(code)));
const hexCodePoint = (digits: string): Iterable<number> => codePoint(Number.parseInt(digits, 16));

// A repeated `25`, `amp;` or backslash is the same escape applied twice.
const readers: Record<string, Reader[]> = {
  '%': [[/^%(?:25)*([\da-f]{2})/i, byte]],
  '&': [
    [/^&(?:amp;)*#(\d{1,7});/, (digits) => codePoint(Number(digits))],
    [/^&(?:amp;)*#x([\da-f]{1,6});/i, hexCodePoint],
    [/^&(?:amp;)*(amp|lt|gt|quot|apos|nbsp);/, (name) => Buffer.from(named[name] as string)],
  ],
  '\\': [
    [/^\\+[nrtbf]/, () => [0x0a]],
    [/^\\+(?:u001[bB]|x1[bB]|033|[eE])\[[\d;:]*[mK]/, nothing],
    [/^\\+x([\dA-Fa-f]{2})/, byte],
    [
      /^\\+u(d[89ab][\da-f]{2})\\+u(d[c-f][\da-f]{2})/i,
      (...units) => Buffer.from(String.fromCharCode(...units.map((unit) => Number.parseInt(unit, 16)))),
    ],
    [/^\\+u([\dA-Fa-f]{4})/, hexCodePoint],
    [/^\\+u\{([\dA-Fa-f]{1,6})\}/, hexCodePoint],
    [/^\\+U([\dA-Fa-f]{8})/, hexCodePoint],
    [/^\\+([0-3][0-7]{2})/, (digits) => [Number.parseInt(digits, 8)]],
  ],
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's control sequence
  '\x1b': [[/^\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B)/, nothing]],
};

/** Reads the percent, HTML, backslash or terminal escape at `at`, if one is there. */
export function escapeAt(text: Buffer, at: number): Escape | undefined {
  const ahead = text.toString('latin1', at, at + LONGEST);
  for (const [pattern, decode] of readers[ahead.charAt(0)] ?? []) {
    const match = pattern.exec(ahead);
    if (match) return { length: match[0].length, bytes: decode(...match.slice(1)) };
  }
  return undefined;
}
