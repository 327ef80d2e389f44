import { parseExact, stringifyExact } from '../contract/exact-numbers.ts';
import type { Steps } from '../system/slices.ts';
import { isLarge } from '../system/stringify-in-steps.ts';
import { MARKER_START } from './contract/secrets.ts';
import type { Masking } from './types.ts';

/** Masks with `first`, and then with `second`. */
export function inTurn(first: Masking, second: Masking): Masking {
  return {
    mask: (text) => second.mask(first.mask(text)),
    maskDeep: (value) => second.maskDeep(first.maskDeep(value)),
    *maskInSteps(text) {
      return yield* maskDeepInSteps(yield* maskDeepInSteps(text, first), second);
    },
  };
}

/** `maskDeep` for a value that may be large. */
export function* maskDeepInSteps<T>(value: T, masking: Masking): Steps<T> {
  if (!isLarge(value)) return masking.maskDeep(value);
  if (typeof value === 'string')
    return (masking.maskInSteps ? yield* masking.maskInSteps(value) : masking.mask(value)) as T;
  // Together, its numbers may be the bytes of a secret.
  if (Array.isArray(value) && value.every((item) => typeof item === 'number')) return masking.maskDeep(value);
  const masked: unknown[] = [];
  if (Array.isArray(value)) {
    for (const item of value) yield void masked.push(yield* maskDeepInSteps(item, masking));
    return masked as T;
  }
  for (const [key, member] of Object.entries(value as object)) {
    const isLong = isLarge(member);
    const [[name, short]] = Object.entries(masking.maskDeep({ [key]: isLong ? null : member })) as [[string, unknown]];
    yield void masked.push([name, isLong ? yield* maskDeepInSteps(member, masking) : short]);
  }
  return Object.fromEntries(masked as [string, unknown][]) as T;
}

/** Masks a tool's result. One that is JSON is masked value by value, so that it stays valid. */
export function maskedResult(result: string, masking: Masking): string {
  if (!/^\s*[{[]/.test(result)) return masking.mask(result);
  let data: unknown;
  try {
    data = parseExact(result);
  } catch {
    return masking.mask(result);
  }
  const masked = masking.maskDeep(data);
  return masked === data ? result : stringifyExact(masked);
}

/** A marker's start, also where a program's escapes spell its quotation mark. */
export const markerStarts = [MARKER_START, 'u00absecret:', 'xabsecret:', '253secret:'];
const marker = new RegExp(`(?:${markerStarts.join('|')})([\\w.-]+)(?=»|\\\\)`, 'gi');

/** The names of the markers in a call's arguments. */
export function markedNamesIn(args: unknown): string[] {
  return Array.from(JSON.stringify(args).matchAll(marker), ([, name = '']) => name);
}
