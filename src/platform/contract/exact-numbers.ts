/**
 * `JSON.parse` rounds a number that a double cannot hold, such as a 64-bit id, and the MCP SDK parses and writes JSON
 * by itself. So inside a program such a number is a string: a mark, then its digits. Masking and copying treat it like
 * any other string, and it becomes a JSON number again on its way out. A mark is never stored or sent.
 */

/** Random, so that no text of a tool's can pass for a number. Private-use characters are part of no secret or path. */
export const numberMark = String.fromCharCode(
  ...crypto.getRandomValues(new Uint16Array(6)).map((value) => 0xe000 + (value % 0x1000)),
);

const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?`;
const wholeNumber = new RegExp(`^${NUMBER}$`);
/** A double holds any 15 digits with an exponent of two. Spelled out, this is searched for several times faster. */
const signOfLongNumber = new RegExp(String.raw`${'[\\d.]'.repeat(16)}|\d[eE][+-]?\d\d\d\d*(?![^\s,\]}])`, 'g');
/** Its quotes are escaped if it is in JSON that was put into a text. Masking may have left it no number at all. */
const markedNumber = new RegExp(String.raw`\\?"${numberMark}(${NUMBER})\\?"|${numberMark}`, 'g');

/** Marks each number that parsing and writing would change, if it `matters`. JSON without one is returned as it is. */
export function markNumbers(json: string, matters?: (token: string) => boolean): string {
  let marked = '';
  let copied = 0;
  let stringEnd = 0;
  let nextQuote = json.indexOf('"');
  for (const [start, end] of longNumbersIn(json)) {
    const token = json.slice(start, end);
    if (String(Number(token)) === token || !wholeNumber.test(token) || matters?.(token) === false) continue;
    while (nextQuote !== -1 && nextQuote < start) {
      stringEnd = endOfString(json, nextQuote);
      nextQuote = json.indexOf('"', stringEnd);
    }
    if (start < stringEnd) continue;
    marked += `${json.slice(copied, start)}"${numberMark}${token}"`;
    copied = end;
  }
  return marked + json.slice(copied);
}

/** Where each starts and ends, whether or not it is in a string. */
function* longNumbersIn(json: string): Generator<[number, number]> {
  const isPart = (index: number): boolean => '0123456789.eE+-'.includes(json[index] ?? ' ');
  for (let end = 0; ; ) {
    signOfLongNumber.lastIndex = end;
    let start = signOfLongNumber.exec(json)?.index;
    if (start === undefined) return;
    end = signOfLongNumber.lastIndex;
    while (isPart(start - 1)) start--;
    while (isPart(end)) end++;
    yield [start, end];
  }
}

/** A pattern for a whole string would overflow the stack on a long one. */
function endOfString(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); quote !== -1; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}

/** Turns each marked string in JSON text back into its number. */
export function unmarkNumbers(json: string): string {
  return json.includes(numberMark) ? json.replace(markedNumber, '$1') : json;
}

/** `JSON.parse` that rounds no number. The result may hold marks, so write it with `stringifyExact`. */
export function parseExact<T>(json: string): T {
  return JSON.parse(markNumbers(json));
}

/** `JSON.stringify` that writes marked numbers with their original digits. */
export function stringifyExact(value: unknown, indent?: number): string {
  return unmarkNumbers(JSON.stringify(value ?? null, null, indent));
}
