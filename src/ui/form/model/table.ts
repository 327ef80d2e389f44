import type { Json } from '../../../platform/contract/json.ts';
import type { Field } from './field.ts';

const MOST_TITLE_ROWS = 20;

/** Rows of cells. */
export type Table = string[][];

/** Text as a spreadsheet copies or saves it, less its blank rows. */
export function tableOf(text: string, separator = '\t'): Table {
  const cell = new RegExp(`(?: *"((?:[^"]|"")*)"|([^${separator}\n]*))(${separator}|\n|$)`, 'g');
  const cells = [
    ...text
      .replace(/^\ufeff/, '')
      .replace(/\r\n?/g, '\n')
      .matchAll(cell),
  ];
  // A spreadsheet quotes the cells that need it, or an export all of them. Any other quotes are the writer's own.
  const isExport = separator !== '\t' || (text.includes('\t') && cells.every(([, , bare]) => !bare));
  const table: Table = [[]];
  for (const [whole, quoted = '', bare, end = ''] of cells) {
    const isEscaped = isExport || /["\t\n]/.test(quoted);
    table.at(-1)?.push(bare ?? (isEscaped ? quoted.replaceAll('""', '"') : whole.slice(0, whole.length - end.length)));
    if (!end) break;
    if (end === '\n') table.push([]);
  }
  return table.filter((row) => row.some(isFilled));
}

export function isFilled(cell: string): boolean {
  return cell.trim() !== '';
}

/** How many cells a row has, up to its last filled one. */
export function widthOf(row: string[]): number {
  return row.findLastIndex(isFilled) + 1;
}

function simplified(name: Json | undefined): string {
  return `${name}`
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_*:-]/g, '');
}

function memberNamed(cell: string, members: Field[]): Field | undefined {
  const name = simplified(cell);
  return (
    members.find(({ key }) => key === cell.trim()) ??
    members.find(({ key, schema }) => name && [key, schema.title ?? key].map(simplified).includes(name))
  );
}

export interface HeadedTable {
  /** The member that each column's heading names, if any. */
  columns: (Field | undefined)[];
  rows: Table;
}

/**
 * The rows below a heading that names any of `members`. A title above it and repeats of it are left out.
 * Anything wider above it may be data, so such a table is given no rows.
 */
export function headedTable(table: Table, members: Field[]): HeadedTable | undefined {
  const columnsOf = (row: string[]): (Field | undefined)[] => row.map((cell) => memberNamed(cell, members));
  const start = table.findIndex((row) => row.filter(isFilled).length > 1);
  const heading = table[start] ?? [];
  const columns = columnsOf(heading);
  if (columns.some(Boolean))
    return { columns, rows: table.slice(start + 1).filter((row) => row.join('\t') !== heading.join('\t')) };
  const later = table
    .slice(0, MOST_TITLE_ROWS)
    .map(columnsOf)
    .find((named) => new Set(named.filter(Boolean)).size > 1);
  return later && { columns: later, rows: [] };
}
