import { compareNumber, LosslessNumber, parse } from 'lossless-json';
import { numberMark, unmarkNumbers } from '../../platform/contract/exact-numbers.ts';
import type { Json } from '../../platform/contract/json.ts';

/** JSON in which a number that a double would alter (a 64-bit id, `1.50`) keeps its own spelling. */
export type Data = null | boolean | number | string | LosslessNumber | Data[] | DataRecord;
export type DataRecord = { [key: string]: Data };

export function isNumeric(value: unknown): value is number | LosslessNumber {
  return typeof value === 'number' || value instanceof LosslessNumber;
}

export function isRecord(value: unknown): value is DataRecord {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isNumeric(value);
}

export function isNested(value: unknown): value is Data[] | DataRecord {
  return Array.isArray(value) || isRecord(value);
}

/** The object or list that the whole of a text spells, if it does. */
export function dataIn(text: string): Data[] | DataRecord | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return parse(text, null, exactNumber) as Data[] | DataRecord;
  } catch {
    return undefined;
  }
}

/** Structured content, with the long numbers that the API's client has marked as numbers again. */
export function dataOf(content: Json): Data {
  const json = JSON.stringify(content);
  return json.includes(numberMark) ? (parse(unmarkNumbers(json), null, exactNumber) as Data) : content;
}

function exactNumber(spelling: string): number | LosslessNumber {
  return String(Number(spelling)) === spelling ? Number(spelling) : new LosslessNumber(spelling);
}

/** Whether `b` repeats `a`. It may have rounded a number, as a server does that parses its own text. */
export function sameData(a: unknown, b: unknown): boolean {
  if (isNumeric(a) && typeof b === 'number') return Number(String(a)) === b;
  if (isNumeric(a) && isNumeric(b)) return compareNumber(String(a), String(b)) === 0;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => sameData(item, b[i]));
  if (!isRecord(a) || !isRecord(b)) return a === b;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameData(a[key], fieldOf(b, key)));
}

export function fieldOf(record: DataRecord, key: string): Data | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}
