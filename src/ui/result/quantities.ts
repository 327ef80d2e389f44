import { compareNumber } from 'lossless-json';
import { plain } from '../form/model/numbers.ts';
import { type Data, isNumeric } from './data.ts';
import { momentsOf } from './moments.ts';

/** A cell read as a number. `number` has every digit, and `scale` is what its unit stands for. */
export interface Quantity {
  number: string;
  scale: number;
}

type DecimalMark = '.' | ',';

interface Written {
  sign: string;
  digits: string;
  exponent: string;
  unit: string;
}

const CURRENCY = String.raw`[A-Z]{0,3}\p{Sc}|(?<code>[A-Z]{3})|(?:kr|Rs|Rp|Fr|R)\.?`;
const cellPattern = new RegExp(
  String.raw`^[~≈<>≤≥]?=? ?(?<before>\(?[-+]?) ?(?:${CURRENCY})? ?(?<after>\(?[-+]?)` +
    String.raw`(?<digits>[.,]?\d(?:[.,_ ]?\d)*)(?<exponent>[eE][-+]?\d+)? ?(?<unit>\D*|\p{L}+[23])$`,
  'u',
);
/** As in `1 h 30 min`. */
const severalUnits = /^\d+ ?\p{L}+(?:,? ?[\d.]+ ?\p{L}+)+$/u;
/** Other denominators are more often the day of a month. */
const fraction = /^(?:(\d+) )?([1-9]\d?)\/([23468]|16|32|64)(?=\D*$)/;
const LONGEST_CELL = 200;
const currencies = new Set(Intl.supportedValuesOf('currency'));

const numberPatterns: Record<DecimalMark, RegExp> = {
  '.': /^(\d*|[1-9]\d{0,2}(?:[,_ ]\d{2,3})*[,_ ]\d{3})(?:\.(\d+))?$/,
  ',': /^(\d*|[1-9]\d{0,2}(?:[._ ]\d{3})+)(?:,(\d+))?$/,
};

/**
 * Units by kind, in lower case, with spaces between the spellings of one. A column's other units say whether `m` is
 * metres, minutes or millions.
 */
const unitKinds: Map<string, number>[] = [
  { 'k thousand 千': 1e3, '万 萬': 1e4, 'm mn million': 1e6, '亿 億': 1e8, 'b bn billion': 1e9, 't trillion': 1e12 },
  { 'b byte': 1, kb: 1e3, mb: 1e6, gb: 1e9, tb: 1e12, pb: 1e15, kib: 1024, mib: 2 ** 20, gib: 2 ** 30, tib: 2 ** 40 },
  { k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 },
  {
    ns: 1e-9,
    'µs μs us': 1e-6,
    ms: 1e-3,
    's sec second': 1,
    'm min minute': 60,
    'h hr hour': 3600,
    'd day': 86_400,
    'w week': 604_800,
    month: 2_629_800,
    'y year': 31_557_600,
  },
  {
    nm: 1e-9,
    'µm μm': 1e-6,
    mm: 1e-3,
    cm: 0.01,
    m: 1,
    km: 1e3,
    in: 0.0254,
    ft: 0.3048,
    yd: 0.9144,
    'mi mile': 1609.344,
  },
  { 'µg μg': 1e-6, mg: 1e-3, g: 1, kg: 1e3, t: 1e6, oz: 28.349523125, lb: 453.59237 },
  { ml: 1e-3, cl: 0.01, dl: 0.1, l: 1 },
  { hz: 1, khz: 1e3, mhz: 1e6, ghz: 1e9 },
  { '¢': 0.01 },
].map(
  (kind) => new Map(Object.entries(kind).flatMap(([names, scale]) => names.split(' ').map((name) => [name, scale]))),
);

/** Reads a column as a whole, since one cell alone may not tell what `1,500` or `5 m` means. */
export function quantitiesOf(column: (Data | undefined)[], locale: string): (Quantity | undefined)[] {
  const texts = column.map((cell) => (typeof cell === 'string' && cell.length <= LONGEST_CELL ? cell : ''));
  const hasFractions = texts.every((text) => !/\d\/\d/.test(text) || fraction.test(text));
  const written = texts.map((text) => termsIn(hasFractions ? withoutFraction(text) : text));
  const cells = written.flat();
  const moments = momentsOf(texts, locale);
  const mark = decimalMarkOf(cells);
  const scaleOf = scalesFor(cells);
  const numberOf = ({ digits }: Written): string | undefined =>
    plainNumber(digits, mark) ?? plainNumber(digits, mark === '.' ? ',' : '.');
  // Among versions or addresses, such as 1.8.2, the 1.25 comes after the 1.8.
  const isDotted = cells.some((cell) => /^\d+(\.\d+){2,}$/.test(cell.digits) && !numberOf(cell));

  return column.map((value, index) => {
    if (isNumeric(value)) return { number: String(value), scale: 1 };
    if (moments[index] !== undefined) return { number: String(moments[index]), scale: 1 };
    const terms = (isDotted ? [] : (written[index] ?? [])).flatMap((cell): Quantity[] => {
      const number = numberOf(cell);
      return number ? [{ number: cell.sign + number + cell.exponent, scale: scaleOf(cell.unit) }] : [];
    });
    if (terms.length < 2) return terms[0];
    return { number: String(terms.reduce((sum, { number, scale }) => sum + Number(number) * scale, 0)), scale: 1 };
  });
}

export function compareQuantities(a: Quantity, b: Quantity): number {
  const difference = Number(a.number) * a.scale - Number(b.number) * b.scale;
  return difference || a.scale - b.scale || compareNumber(a.number, b.number);
}

function withoutFraction(text: string): string {
  return text.replace(fraction, (_all, whole = 0, above, below) => (Number(whole) + above / below).toFixed(6));
}

/** The amounts that a cell adds up. A hash or a code, such as `4f2a`, has none. */
function termsIn(text: string): Written[] {
  const parts = (severalUnits.test(text) && text.match(/[\d.]+ ?\p{L}+/gu)) || [text];
  const terms = parts.flatMap((part) => writtenIn(part) ?? []);
  const addsUp = terms.length < 2 || unitKinds.some((kind) => terms.every(({ unit }) => kind.has(unitName(unit))));
  return addsUp ? terms : [];
}

function writtenIn(text: string): Written | undefined {
  const ascii = plain(text).replace(/ +/g, ' ').replace('٫', '.');
  const { before = '', code, after = '', digits, exponent = '', unit = '' } = cellPattern.exec(ascii)?.groups ?? {};
  // INV-12 is a name.
  if (!digits || (code && !currencies.has(code))) return undefined;
  // Accountants put a loss in brackets, or its minus sign last.
  const lead = before + after;
  const isNegative = lead.includes('-') || (lead.includes('(') && unit.includes(')')) || unit === '-';
  return { sign: isNegative ? '-' : '', digits, exponent, unit };
}

function plainNumber(digits: string, mark: DecimalMark): string | undefined {
  const [, whole, decimals = '0'] = numberPatterns[mark].exec(digits) ?? [];
  return whole === undefined ? undefined : `0${whole.replace(/\D/g, '')}.${decimals}`;
}

/** The mark with which more cells make sense. Where all fit both, a currency sign at the end goes with the comma. */
function decimalMarkOf(cells: Written[]): DecimalMark {
  const fitting = (mark: DecimalMark): number => cells.filter(({ digits }) => numberPatterns[mark].test(digits)).length;
  const lead = fitting(',') - fitting('.');
  const endsInCurrency = cells.some(({ unit }) => /^\p{Sc}$/u.test(unit));
  return lead > 0 || (lead === 0 && endsInCurrency) ? ',' : '.';
}

function scalesFor(cells: Written[]): (unit: string) => number {
  const names = [...new Set(cells.map(({ unit }) => unitName(unit)))];
  const known = unitKinds.map((kind) => names.filter((name) => kind.has(name)).length);
  const kind = unitKinds[known.indexOf(Math.max(...known))];
  return (unit) => kind?.get(unitName(unit)) ?? 1;
}

function unitName(unit: string): string {
  return /^[\p{L}¢]*/u.exec(unit.toLowerCase())?.[0].replace(/(?<=..)s$/, '') ?? '';
}
