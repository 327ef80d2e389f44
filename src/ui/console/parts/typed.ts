import { computed, type ReadonlySignal, type Signal, signal } from '@preact/signals';
import { parseNumber } from '../../form/model/numbers.ts';
import { errorText } from '../../form/view/wording.ts';
import { language } from '../../i18n.ts';

/** A blank that is allowed has neither. */
export interface Reading<T> {
  value?: T;
  fault?: string;
}

/** What the owner has typed into one box, and what it means. */
export interface Typed<T> {
  text: Signal<string>;
  reading: ReadonlySignal<Reading<T>>;
}

export function typed<T>(start: string, read: (text: string) => Reading<T>, optional = false): Typed<T> {
  const text = signal(start);
  const blank = (): Reading<T> => (optional ? {} : { fault: errorText({ keyword: 'required' }) });
  return { text, reading: computed(() => (text.value.trim() ? read(text.value.trim()) : blank())) };
}

export function typedText(start = '', { optional = false, maxLength = Infinity } = {}): Typed<string> {
  const read = (value: string): Reading<string> =>
    value.length > maxLength ? beyond('maxLength', maxLength) : { value };
  return typed(start, read, optional);
}

export interface NumberRules {
  min?: number;
  max?: number;
  fractions?: boolean;
  optional?: boolean;
}

/** Reads numbers as the guest's form does. */
export function readNumber(text: string, { min = -Infinity, max = Infinity, fractions }: NumberRules): Reading<number> {
  const parsed = parseNumber(text, !fractions, [language.value, navigator.language]);
  if ('keyword' in parsed) return { fault: errorText(parsed) };
  if (parsed.value < min) return beyond('minimum', min);
  return parsed.value > max ? beyond('maximum', max) : parsed;
}

export function typedNumber(start: number | undefined, rules: NumberRules): Typed<number> {
  const given = String(start ?? '');
  // A saved 1.234 is not ambiguous, though a typed one may be.
  return typed(given, (text) => (text === given ? { value: start } : readNumber(text, rules)), rules.optional);
}

export const unitSeconds = { minutes: 60, hours: 3600, days: 86_400 };

/** Reads as seconds. */
export interface TypedDuration extends Typed<number> {
  unit: Signal<keyof typeof unitSeconds>;
}

export function typedDuration(seconds: number, maxSeconds: number): TypedDuration {
  const start = (['days', 'hours'] as const).find((name) => seconds % unitSeconds[name] === 0) ?? 'minutes';
  const unit: TypedDuration['unit'] = signal(start);
  function read(text: string): Reading<number> {
    const size = unitSeconds[unit.value];
    const { value, fault } = readNumber(text, { min: 1, max: Math.floor(maxSeconds / size) });
    return value === undefined ? { fault } : { value: value * size };
  }
  return { unit, ...typed(String(seconds / unitSeconds[start]), read) };
}

function beyond(keyword: string, limit: number): { fault: string } {
  return { fault: errorText({ keyword, params: { limit } }) };
}
