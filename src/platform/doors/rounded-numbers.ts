/**
 * An input is checked and passed on as doubles, so a number that a double would change is refused. Only its text can
 * tell: 1000000000000000001 parses to a round number. A door marks these, and the path of a call refuses the marks.
 */
import { Refusal } from '../contract/errors.ts';
import { markNumbers, numberMark } from '../contract/exact-numbers.ts';
import { childPointer, type Pointer } from '../contract/json.ts';

const idOrAmount = /^-?\d+(\.\d{1,4}0*)?$/;

export function markRounded(json: string): string {
  return markNumbers(json, (token) => {
    const value = Number(token);
    if (!Number.isFinite(value)) return true;
    const digits = digitsOf(token);
    if (digits === digitsOf(String(value))) return false;
    // Programs often print a float with surplus digits, and then those are the double's own.
    return (
      value === 0 || idOrAmount.test(token) || digits !== digitsOf(value.toPrecision(Math.min(digits.length, 100)))
    );
  });
}

/** From the first to the last that is not zero. */
function digitsOf(token: string): string {
  return /[1-9](\d*[1-9])?/.exec(token.replace(/e.*|\./gi, ''))?.[0] ?? '';
}

export function isMarked(value: unknown): boolean {
  return typeof value === 'string' && value.startsWith(numberMark);
}

export function refuseRounded(input: unknown, isRounded: (value: unknown) => boolean = isMarked): void {
  const pointer = pointerTo(input, isRounded);
  if (pointer === undefined) return;
  const message = 'has too many digits to pass on exactly';
  const advice = 'Give it as text, if the tool takes that.';
  throw new Refusal('invalid_input', `The number at "${pointer.slice(0, 200)}" ${message}. ${advice}`, {
    fields: [{ pointer, keyword: 'inexact', message }],
  });
}

function pointerTo(value: unknown, isWanted: (value: unknown) => boolean): Pointer | undefined {
  if (typeof value !== 'object' || value === null) return isWanted(value) ? '' : undefined;
  for (const [key, member] of Object.entries(value)) {
    const rest = pointerTo(member, isWanted);
    if (rest !== undefined) return childPointer('', key) + rest;
  }
  return undefined;
}
