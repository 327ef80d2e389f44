import { numberMark, stringifyExact } from '../contract/exact-numbers.ts';
import { canonicalJson } from './keys.ts';
import type { Steps } from './slices.ts';

/** About a millisecond of writing, where a character weighs 1. */
const STEP_WEIGHT = 128 * 1024;
const VALUE_WEIGHT = 64;

/** Text in parts that are each quick to handle. No part ends inside a character. */
export interface LongText {
  parts: string[];
  bytes: number;
}

export const textOf = (text: string): LongText => ({ parts: [text], bytes: Buffer.byteLength(text) });

/** Whether a value is too large to copy, check or write without a pause before. */
export function isLarge(value: unknown): boolean {
  return weigh(value, STEP_WEIGHT) >= STEP_WEIGHT;
}

/** `stringifyExact`, or with `canonical` `canonicalJson`, for a value that may be too large to write at once. */
export function* stringifyInSteps(whole: unknown, { canonical = false, step = STEP_WEIGHT } = {}): Steps<LongText> {
  const write = canonical ? canonicalJson : stringifyExact;
  if (weigh(whole, step) < step) return textOf(write(whole));
  const text: LongText = { parts: [], bytes: 0 };
  let part = '';

  function* add(piece: string, isLast = false): Steps<void> {
    part += piece;
    if (part.length < 2 * step && !isLast) return yield;
    text.parts.push(part);
    text.bytes += Buffer.byteLength(part);
    part = '';
    if (!isLast) yield;
  }

  function* addString(value: string): Steps<void> {
    // A cut must not part a mark from its number.
    if (value.includes(numberMark)) return yield* add(write(value));
    part += '"';
    for (const piece of splitText(value, step)) yield* add(JSON.stringify(piece).slice(1, -1));
    part += '"';
  }

  function* addHolder(holder: Record<string, unknown>): Steps<void> {
    const keys = Array.isArray(holder) ? undefined : Object.keys(holder).filter((key) => holder[key] !== undefined);
    if (canonical) keys?.sort();
    const count = keys?.length ?? (holder.length as number);
    const memberAt = (index: number): unknown => holder[keys?.[index] ?? index];
    const some = (start: number, end: number): unknown =>
      Array.isArray(holder)
        ? holder.slice(start, end)
        : Object.fromEntries(keys?.slice(start, end).map((key) => [key, holder[key]]) ?? []);
    part += keys ? '{' : '[';
    for (let start = 0, end = 0; start < count; start = end) {
      if (start > 0) part += ',';
      for (let left = step; end < count; end++) {
        left -= weigh(memberAt(end), left);
        if (left <= 0) break;
      }
      if (end > start) yield* add(write(some(start, end)).slice(1, -1));
      else {
        if (keys) part += `${write(keys[end])}:`;
        yield* addLarge(memberAt(end++));
      }
    }
    part += keys ? '}' : ']';
  }

  function addLarge(value: unknown): Steps<void> {
    return typeof value === 'string' ? addString(value) : addHolder(value as Record<string, unknown>);
  }

  yield* addLarge(whole);
  yield* add('', true);
  return text;
}

/** Pieces of about this length, none of which ends inside a character. */
export function* splitText(text: string, length: number): Generator<string> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + length + ((text.codePointAt(start + length - 1) ?? 0) > 0xffff ? 1 : 0);
    yield text.slice(start, end);
  }
}

/** Stops counting once it has reached `enough`. */
function weigh(value: unknown, enough: number): number {
  if (typeof value === 'string') return VALUE_WEIGHT + value.length;
  let weight = VALUE_WEIGHT;
  if (typeof value !== 'object' || value === null) return weight;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    if (weight >= enough) break;
    weight += weigh(member, enough - weight);
  }
  return weight;
}
