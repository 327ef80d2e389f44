import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { InvalidArgumentError } from 'commander';
import parseDuration from 'parse-duration';
import { type Json, mayBeRounded } from '../contract/json.ts';
import { isMarked, markRounded } from '../doors/rounded-numbers.ts';

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text.trim())) throw new InvalidArgumentError('Give a whole number, with digits only.');
  return Number(text);
}

export function port(text: string): number {
  const value = wholeNumber(text);
  if (value > 65535) throw new InvalidArgumentError('A port is at most 65535.');
  return value;
}

/** Reads a duration such as `90m` or `1h 30m`. */
export function seconds(text: string): number {
  // A bare number has no unit, and "1,5h" could be read as fifteen hours.
  const isWellFormed = /^(\s*\d+(\.\d+)?\s*[a-z]+)+\s*$/i.test(text);
  const units: string[] = text.match(/[a-z]+/gi) ?? [];
  if (units.includes('M')) throw new InvalidArgumentError('Write "min" for minutes, or "mo" for months.');
  // The library passes over a unit that it does not know.
  const value = isWellFormed && units.every((unit) => parseDuration(`1${unit}`)) && parseDuration(text, 's');
  if (!value) throw new InvalidArgumentError('Give a time with its unit, such as 90m, 1.5h or 7d.');
  return Math.round(value);
}

/** Makes a typed path absolute. It expands `~`, which a shell leaves alone inside quotes and after `=`. */
export function fullPath(typed: string): string {
  // An unset shell variable must not come to mean the current folder.
  if (!typed.trim()) throw new InvalidArgumentError('The path is empty. Write . for the current folder.');
  return resolve(typed.replace(/^~(?=$|[\\/])/, () => homedir()));
}

/** Collects the values of a flag that may be given more than once. */
export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Splits `NAME=VALUE` at its first `=`. `form` shows the right spelling in the error. */
export function splitAtEquals(given: string, form: string): [string, string] {
  const at = given.indexOf('=');
  if (at < 0) throw new Error(`"${given}" has no value. Write ${form}.`);
  return [given.slice(0, at), given.slice(at + 1)];
}

/** Reads a JSON argument, and refuses a number that parsing would round. */
export function parseJson(text: string): Json {
  try {
    return JSON.parse(markRounded(text), (_key, value) => {
      if (isMarked(value) || mayBeRounded(value))
        throw new RangeError('A number is too long to pass on exactly. Give it as text.');
      return value;
    });
  } catch (error) {
    if (error instanceof RangeError) throw error;
    throw new Error(`The value is not JSON. Write 3.5, true, or text in quotes that the shell keeps, as in '"Oslo"'.`);
  }
}

/** A time as `2025-01-31 14:05`, in this computer's time zone. */
export function localTime(milliseconds: number): string {
  const offset = new Date(milliseconds).getTimezoneOffset() * 60_000;
  return new Date(milliseconds - offset).toISOString().slice(0, 16).replace('T', ' ');
}
