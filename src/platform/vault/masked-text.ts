import { parseExact, stringifyExact } from '../contract/exact-numbers.ts';
import { MARKER_START } from './contract/secrets.ts';
import type { Masking } from './types.ts';

/** Masks with `first`, and then with `second`. */
export function inTurn(first: Masking, second: Masking): Masking {
  return {
    mask: (text) => second.mask(first.mask(text)),
    maskDeep: (value) => second.maskDeep(first.maskDeep(value)),
  };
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
