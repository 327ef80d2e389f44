import { MARKER_START } from './secrets.ts';

export const MAX_VALUE_BYTES = 64 * 1024;

export type ValueFault = 'empty' | 'too_long' | 'not_text' | 'marker';

/** None of them repeats what was typed, which may be the secret itself in the wrong place. */
export const faultMessages: Record<ValueFault, string> = {
  empty: 'The value is empty.',
  too_long: `The value is longer than ${MAX_VALUE_BYTES / 1024} KiB.`,
  not_text:
    'The value is not UTF-8 text, or holds a NUL, which no environment variable can. Save it as UTF-8, or give it as base64.',
  marker: 'That is the marker which stands for a masked secret, not the secret itself.',
};

/** Why a text cannot be stored as a secret, if it cannot. */
export function valueFault(value: string): ValueFault | undefined {
  if (value.trim() === '') return 'empty';
  if (new TextEncoder().encode(value).length > MAX_VALUE_BYTES) return 'too_long';
  if (value.includes('\0') || /\p{Surrogate}/u.test(value)) return 'not_text';
  return value.includes(MARKER_START) ? 'marker' : undefined;
}

/** A single line loses the line ends and blank lines that `echo`, an editor or a paste put around it. Longer text is kept whole. */
export function withoutLineEnd(text: string): string {
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim());
  return lines.length === 1 ? (lines[0] as string) : text;
}
