import { language } from './i18n.ts';

// A component that uses one of these follows the language.

const timeUnits = [
  ['day', 86_400],
  ['hour', 3_600],
  ['minute', 60],
  ['second', 1],
] as const;
const sizeUnits = [
  ['gigabyte', 1024 ** 3],
  ['megabyte', 1024 ** 2],
  ['kilobyte', 1024],
  ['byte', 1],
] as const;

/** "in 7 days", "3 minutes ago". Times are Unix milliseconds. */
export function formatRelative(time: number, now = Date.now()): string {
  const seconds = (time - now) / 1000;
  // A unit starts just short of its size, so that 59.8 minutes read as "1 hour".
  const [unit, size] = timeUnits.find(([, size]) => Math.abs(seconds) >= size * 0.979) ?? timeUnits[3];
  const numeric = unit === 'second' ? 'auto' : 'always';
  return new Intl.RelativeTimeFormat(language.value, { numeric }).format(Math.round(seconds / size), unit);
}

export function formatDateTime(time: number): string {
  return new Date(time).toLocaleString(language.value, { dateStyle: 'medium', timeStyle: 'short' });
}

/** A size with its unit. A kilobyte is 1024 bytes here, as in the limits. */
export function formatBytes(bytes: number): string {
  const [unit, size] = sizeUnits.find(([, size]) => bytes >= size) ?? sizeUnits[3];
  const unitDisplay = unit === 'byte' ? 'long' : 'short';
  return (bytes / size).toLocaleString(language.value, { style: 'unit', unit, unitDisplay, maximumFractionDigits: 1 });
}

export function formatNumber(value: number): string {
  return value.toLocaleString(language.value);
}

/** A duration that is not rounded: in the largest unit that divides it, unless one is named. */
export function formatDuration(seconds: number, inUnit?: (typeof timeUnits)[number][0]): string {
  const [unit, size] =
    timeUnits.find(([unit, size]) => (inUnit ? unit === inUnit : seconds % size === 0)) ?? timeUnits[3];
  return (seconds / size).toLocaleString(language.value, { style: 'unit', unit, unitDisplay: 'long' });
}
