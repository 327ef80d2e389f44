import { InvalidArgumentError } from 'commander';
import parseDuration from 'parse-duration';

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text.trim())) throw new InvalidArgumentError('Give a whole number, with digits only.');
  return Number(text);
}

export function port(text: string): number {
  const value = wholeNumber(text);
  if (value > 65535) throw new InvalidArgumentError('A port is at most 65535.');
  return value;
}

export function seconds(text: string): number {
  // A bare number has no unit, and "1,5h" could be read as fifteen hours.
  const value = /^(\s*\d+(\.\d+)?\s*[a-z]+)+\s*$/i.test(text) ? parseDuration(text, 's') : null;
  if (!value) throw new InvalidArgumentError('Give a time with its unit, such as 90m, 1.5h or 7d.');
  return Math.round(value);
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
