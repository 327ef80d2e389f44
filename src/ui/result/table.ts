import { isNumber, stringify } from 'lossless-json';
import { type Data, type DataRecord, fieldOf, isNested, isRecord } from './data.ts';
import { compareQuantities, quantitiesOf } from './quantities.ts';

const MAX_COLUMNS = 200;
/** Records with fewer of the columns than this have too little in common for a table. */
const MIN_FILL = 0.1;

export interface Table {
  columns: string[];
  rows: DataRecord[];
}

export function tableOf(list: Data[]): Table | undefined {
  if (!list.every(isRecord)) return undefined;
  const keys = list.flatMap((row) => Object.keys(row));
  const columns = [...new Set(keys)];
  const fits = columns.length > 0 && columns.length <= MAX_COLUMNS;
  return fits && keys.length >= MIN_FILL * columns.length * list.length ? { columns, rows: list } : undefined;
}

export function cellText(value: Data | undefined): string {
  return String((isNested(value) ? stringify(value) : value) ?? '');
}

/** Numbers come before words, and empty cells last in either direction. */
export function sortRows(rows: DataRecord[], column: string, descending: boolean, locale: string): DataRecord[] {
  const { compare } = new Intl.Collator(locale, { numeric: true });
  const values = rows.map((row) => fieldOf(row, column));
  const quantities = quantitiesOf(values, locale);
  const cells = rows.map((row, index) => ({ row, text: cellText(values[index]), quantity: quantities[index] }));
  type Cell = (typeof cells)[number];
  function ascending(a: Cell, b: Cell): number {
    if (!a.quantity) return b.quantity ? 1 : compare(a.text, b.text);
    return b.quantity ? compareQuantities(a.quantity, b.quantity) || compare(a.text, b.text) : -1;
  }
  cells.sort((a, b) => Number(!a.text) - Number(!b.text) || (descending ? ascending(b, a) : ascending(a, b)));
  return cells.map(({ row }) => row);
}

/** RFC 4180, with the byte order mark without which Excel does not read UTF-8. */
export function csvOf({ columns, rows }: Table): string {
  const lines = [columns, ...rows.map((row) => columns.map((column) => cellText(fieldOf(row, column))))];
  return `\uFEFF${lines.map((cells) => `${cells.map(csvCell).join(',')}\r\n`).join('')}`;
}

function csvCell(text: string): string {
  if (isNumber(text)) return text;
  const startsFormula = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(text);
  return `"${startsFormula ? "'" : ''}${text.replaceAll('"', '""')}"`;
}
