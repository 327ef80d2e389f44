/** A line of `xxd`, `od`, `hexdump` or curl's traces: an offset, the data, and perhaps the same data as text. */
export interface DumpLine {
  dataStart: number;
  dataEnd: number;
  end: number;
}

const LONGEST_LINE = 200;
const ZERO = 0x30;
const COLON = 0x3a;
const OFFSET_LINE = Buffer.from('\n0');
const layouts = [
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
  const [line = ''] = text.toString('latin1', at, at + LONGEST_LINE).split('\n', 1);
  for (const layout of layouts) {
    const [whole, offset = '', data = ''] = layout.exec(line) ?? [];
    if (whole)
      return { dataStart: at + offset.length, dataEnd: at + offset.length + data.length, end: at + whole.length };
  }
  return undefined;
}

/** `at`, or the end of its line if that belongs to a dump, whose last column repeats the data. */
export function pastDumpLine(text: Buffer, at: number): number {
  const from = Math.max(0, at - LONGEST_LINE);
  const lineStart = from + text.subarray(from, at).lastIndexOf('\n') + 1;
  const line = dumpLineAt(text, lineStart);
  // The lines of `--trace-ascii` are plain text, with nothing repeated.
  const isPlain = line && text[lineStart + 4] === COLON && line.dataEnd === line.end;
  return line && !isPlain ? Math.max(at, line.end) : at;
}
