import type { JsonObject } from '../../../platform/contract/json.ts';

export type ParsedNumber = { value: number } | { keyword: string; params?: JsonObject };

const DIGIT = /\p{Nd}/u;

/** Unicode keeps each script's digits in a run of ten, from zero. */
function digitValue(digit: string): string {
  const code = digit.codePointAt(0) as number;
  let before = 0;
  while (DIGIT.test(String.fromCodePoint(code - before - 1))) before++;
  return String(before % 10);
}

/** Not NFKC as a whole, which would turn 10² into 102. A space stands for any mark that can only group. */
export function plain(text: string): string {
  return text
    .replace(/\p{Cf}/gu, '')
    .trim()
    .replace(/[！-～]/g, (wide) => wide.normalize('NFKC'))
    .replace(/\p{Nd}/gu, digitValue)
    .replace(/[−‐-–ー]/g, '-')
    .replace(/。/g, '.')
    .replace(/[،、]/g, ',')
    .replace(/[\p{Zs}'’٬]/gu, ' ');
}

function groupsWith(mark: string, locales: string[]): boolean {
  return locales.some((locale) => plain((1e6).toLocaleString(locale)).includes(mark));
}

/** Whether a long grouped number is also a list, as `101 102 103` is where spaces do not group. */
function mayBeSeveral(text: string, body: string, locales: string[], listExpected: boolean): boolean {
  const mark = /[ \u3000,，、،]/.exec(text.trim())?.[0];
  if (!mark || !/^(?=.{7})[1-9]\d?\d?([ ,])[1-9]\d\d(\1[1-9]\d\d)*$/.test(body)) return false;
  return listExpected || !groupsWith(mark.normalize('NFKC'), locales);
}

/**
 * Reads a number as people write it. It never guesses between two readings.
 * `listExpected` says that the text is all that a list of numbers holds, so its marks may part them.
 */
export function parseNumber(text: string, wholeOnly: boolean, locales: string[], listExpected = false): ParsedNumber {
  const [, sign, body = '', exponent = ''] = /^([+-]?) *([\d.,٫][\d.,٫ ]*)(e[+-]?\d+)?$/i.exec(plain(text)) ?? [];
  const readings = ['.', ',', '٫'].flatMap((point) => {
    const [whole = '', fraction = '', ...more] = body.split(point);
    const grouped = /^\d*$|^[1-9](\d{0,2}([., ])(\d{3}\2)*|\d?,(\d\d,)+)\d{3}$/.test(whole);
    const digits = `${whole.replace(/\D/g, '')}.${fraction}`;
    return grouped && more.length === 0 && /^\d*\.\d*$/.test(digits) && digits !== '.' ? [digits] : [];
  });
  let [digits] = readings;
  if (digits === undefined) return { keyword: 'number' };

  if (new Set(readings.map(Number)).size > 1) {
    // One mark before exactly three digits, as in 1,234.
    const mark = body.includes(',') ? ',' : '.';
    const groupsThus = groupsWith(mark, locales);
    const whole = body.replace(mark, '');
    if (wholeOnly && groupsThus) digits = whole;
    else if (mark === ',' || groupsThus || (wholeOnly && body.endsWith('000')))
      return { keyword: 'ambiguous', params: { whole: sign + whole, decimal: `${sign}${body}0` } };
  }

  if (mayBeSeveral(text, body, locales, listExpected))
    return { keyword: 'severalNumbers', params: { whole: sign + body.replace(/\D/g, '') } };

  // A spreadsheet shows and copies a long id as 4.00638E+12, without its last digits.
  if (wholeOnly && /^E\+1\d$/.test(exponent)) return { keyword: 'shortened' };

  const value = Number(sign + digits + exponent);
  const lost = value === 0 ? /[1-9]/.test(digits) : Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (!Number.isFinite(value) || (lost && (wholeOnly || !exponent || value === 0))) return { keyword: 'inexact' };
  // The far end of a long fraction may round, but the cents of a large amount may not.
  const cents = exponent ? undefined : /\.\d{0,3}[1-9](?=0*$)/.exec(digits)?.[0];
  if (cents && !`${value}`.endsWith(cents)) return { keyword: 'inexact' };
  if (wholeOnly && !Number.isInteger(value)) return { keyword: 'integer' };
  return { value: value + 0 };
}
