/** A line of `xxd`, `od`, `hexdump` or curl's traces: an offset, the data, and perhaps the same data as text. */
export interface DumpLine {
  dataStart: number;
  dataEnd: number;
  end: number;
}

const LONGEST_LINE = 200;
const MOST_REPEATS = 3;
const NEWLINE = 0x0a;
const SPACE = 0x20;
const ZERO = 0x30;
const COLON = 0x3a;
const OFFSET_LINE = Buffer.from('\n0');
/** `xxd -b`, whose data is read from its text column. */
const binary = /^(00[\da-f]{6}:(?: [01]{8})+ {2})(.*)/i;
const layouts = [
  binary,
  /^(00[\da-f]{6}:)((?: [\da-f]{2,8})+) {2}.*/i,
  /^(00[\da-f]{4,6} )(.*?)(?: {2}[|>]\S.*[|<])?$/im,
  /^(0[\da-f]{3}:)((?: [\da-f]{2}| {3}){16}) .*/,
  /^(0[\da-f]{3}: )(.*)/,
];

/** Where the next line after `from` begins that could be a dump's, or else the text's end. */
export function nextOffsetLine(text: Buffer, from: number): number {
  return text.indexOf(OFFSET_LINE, from) + 1 || text.length;
}

export function dumpLineAt(text: Buffer, at: number): DumpLine | undefined {
  if (text[at] !== ZERO || (text[at + 1] !== ZERO && text[at + 4] !== COLON)) return undefined;
  const line = lineAt(text, at);
  for (const layout of layouts) {
    const [whole, offset = '', data = ''] = layout.exec(line) ?? [];
    if (!whole) continue;
    const dataStart = at + offset.length;
    return { dataStart, dataEnd: dataStart + data.length, end: pastRepeats(text, at + whole.length, whole.length) };
  }
  return undefined;
}

function lineAt(text: Buffer, at: number): string {
  return text.toString('latin1', at, at + LONGEST_LINE).split('\n', 1)[0] as string;
}

/** Given several formats, `od` repeats each line below it, just as wide and with no offset. */
function pastRepeats(text: Buffer, lineEnd: number, width: number): number {
  let end = lineEnd;
  for (let count = 0; count < MOST_REPEATS && text[end] === NEWLINE && text[end + 1] === SPACE; count++) {
    const next = lineAt(text, end + 1);
    if (next.length !== width || !/^ {7}(?: +\S{1,11})+ *$/.test(next)) break;
    end += 1 + width;
  }
  return end;
}

const lineStartOf = (text: Buffer, at: number): number => {
  const from = Math.max(0, at - LONGEST_LINE);
  return from + text.subarray(from, at).lastIndexOf(NEWLINE) + 1;
};

/** `at`, or the start of its line if the same data stands there before it. */
export function beforeDumpLine(text: Buffer, at: number): number {
  const lineStart = lineStartOf(text, at);
  return text[lineStart] === ZERO && binary.test(lineAt(text, lineStart)) ? lineStart : at;
}

/** `at`, or the end of its line if that belongs to a dump, whose last column repeats the data. */
export function pastDumpLine(text: Buffer, at: number): number {
  const lineStart = lineStartOf(text, at);
  const line = dumpLineAt(text, lineStart);
  // The lines of `--trace-ascii` are plain text, with nothing repeated.
  const isPlain = line && text[lineStart + 4] === COLON && line.dataEnd === line.end;
  return line && !isPlain ? Math.max(at, line.end) : at;
}
