import type { Json } from '../../../protocol/json.ts';
import type { Field } from './field.ts';
import { Group } from './group.ts';
import { List } from './list.ts';
import { parseNumber } from './numbers.ts';

function tableOf(text: string, separator = '\t'): string[][] {
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\n]*))(${separator}|\n|$)`, 'g');
  const cells = [...text.replace(/\r\n?/g, '\n').matchAll(cell)];
  // A spreadsheet quotes the cells that need it, or an export all of them. Any other quotes are the writer's own.
  const isExport = separator !== '\t' || (text.includes('\t') && cells.every(([, , bare]) => !bare));
  const table: string[][] = [[]];
  for (const [, quoted = '', bare, end] of cells) {
    table.at(-1)?.push(bare ?? (isExport || /["\t\n]/.test(quoted) ? quoted.replaceAll('""', '"') : `"${quoted}"`));
    if (!end) break;
    if (end === '\n') table.push([]);
  }
  return table.filter((row) => row.some((each) => each.trim()));
}

function splitNumbers(cell: string, row: Field): string[] {
  const parsed = parseNumber(cell, false, row.context.locales());
  if (!('keyword' in parsed) || parsed.keyword !== 'number') return [cell];
  const separator = [/;/, /[,，、]\s+/, /\s+/].find((each) => each.test(cell.trim())) ?? /[,，、]/;
  return cell.split(separator).map((part) => part.trim());
}

function simplified(name: Json | undefined): string {
  return `${name}`.toLowerCase().replace(/[\s_-]/g, '');
}

/** The member that each cell of a heading names. A column may be unknown only if nothing could be lost with it. */
function columnsOf([heading = [], ...rows]: string[][], members: Field[]): (Field | undefined)[] | undefined {
  const columns = heading.map((cell) =>
    members.find(({ key, schema }) => [key, schema.title ?? key].map(simplified).includes(simplified(cell))),
  );
  const named = columns.filter(Boolean);
  const isComplete =
    named.length === members.length ||
    rows.every((cells) => cells.every((cell, index) => columns[index] || !cell.trim()));
  return rows.length > 0 && named.length > 1 && new Set(named).size === named.length && isComplete
    ? columns
    : undefined;
}

function recordsIn(rows: string[][], columns: (Field | undefined)[]): Json[] | undefined {
  const cells = rows.map((row) =>
    row.flatMap((cell, index) => (cell && columns[index] ? [{ cell, column: columns[index] }] : [])),
  );
  if (!cells.flat().every(({ column }) => /text|number|choice|list/.test(`${column.shape?.kind}`))) return undefined;
  return cells.map((row) =>
    Object.fromEntries(
      row.map(({ cell, column }) => [column.key, column.shape?.kind === 'list' ? cell.split('\n') : cell]),
    ),
  );
}

/** Cells go to the members named by a heading row or, without one, to those from the target on. */
function recordsOf(text: string, members: Field[], targetKey: string): Json[] | undefined {
  for (const separator of '\t;,') {
    const table = tableOf(text, separator);
    const columns = columnsOf(table, members);
    const width = columns?.length ?? 0;
    if (columns && table.every((cells) => !cells.slice(width).join(''))) return recordsIn(table.slice(1), columns);
  }
  const table = tableOf(text);
  const first = members.findIndex(({ key }) => key === targetKey);
  const width = table[0]?.length ?? 0;
  // Indented text has tabs too, but not the same number on each line.
  const isGrid = width > 1 && table.every((cells) => cells.length === width) && table.some(([cell]) => cell);
  return isGrid && first >= 0 && first + width <= members.length ? recordsIn(table, members.slice(first)) : undefined;
}

/** The items that `text` means when it is pasted into the field `targetKey` of a blank row. Nothing if it is one value. */
export function pastedItems(text: string, row: Field, targetKey: string): Json[] | undefined {
  const table = tableOf(text);
  const { control } = row;
  if (control instanceof Group) {
    const members = control.members.value.filter((member) => !member.isConstant);
    return recordsOf(text, members, targetKey);
  }
  if (control instanceof List) return table.length > 1 && table.some((cells) => cells.length > 1) ? table : undefined;
  const isNumber = row.shape?.kind === 'number';
  const cells = table.length === 1 || isNumber ? table.flat() : table.map((line) => line.join('\t'));
  const items = (isNumber ? cells.flatMap((cell) => splitNumbers(cell, row)) : cells).filter((item) => item.trim());
  // One copied cell ends in a line break that is no part of its value.
  return items.length > 1 || (items.length === 1 && /[\r\n]$/.test(text)) ? items : undefined;
}
