import type { Json } from '../../../protocol/json.ts';
import type { Field } from './field.ts';
import { Group } from './group.ts';
import { List } from './list.ts';
import { parseNumber } from './numbers.ts';

/** A spreadsheet quotes a cell that holds a line break, a tab or a quote. Any other quotes are the writer's own. */
const CELL = /(?:"((?:[^"]|"")*)"|([^\t\n]*))(\t|\n|$)/g;

function tableOf(text: string): string[][] {
  const table: string[][] = [[]];
  for (const [, quoted, bare, end] of text.replace(/\r\n?/g, '\n').matchAll(CELL)) {
    table.at(-1)?.push(bare ?? (/["\t\n]/.test(quoted as string) ? `${quoted?.replaceAll('""', '"')}` : `"${quoted}"`));
    if (!end) break;
    if (end === '\n') table.push([]);
  }
  return table.filter((cells) => cells.some((cell) => cell.trim()));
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

/** Cells go to the members named by a heading row or, without one, to those from the target on. */
function recordsOf(table: string[][], members: Field[], targetKey: string): Json[] | undefined {
  const first = members.findIndex(({ key }) => key === targetKey);
  const headed = table[0]?.map((cell) =>
    members.find(({ key, schema }) => [key, schema.title ?? key].map(simplified).includes(simplified(cell))),
  );
  const hasHeading = table.length > 1 && headed?.every(Boolean);
  const columns = hasHeading ? (headed as Field[]) : members.slice(first);
  const fits = (cells: string[]): boolean =>
    cells.every((cell, index) => !cell || /text|number|choice|list/.test(columns[index]?.shape?.kind ?? ''));
  if (first < 0 || !table.some((cells) => cells.length > 1) || !table.every(fits)) return undefined;
  return table.slice(hasHeading ? 1 : 0).map((cells) =>
    Object.fromEntries(
      cells.flatMap((cell, index) => {
        const column = columns[index];
        return cell && column ? [[column.key, column.shape?.kind === 'list' ? cell.split('\n') : cell]] : [];
      }),
    ),
  );
}

/** The items that `text` means when it is pasted into the field `targetKey` of a blank row. Nothing if it is one value. */
export function pastedItems(text: string, row: Field, targetKey: string): Json[] | undefined {
  const table = tableOf(text);
  const { control } = row;
  if (control instanceof Group) {
    const members = control.members.value.filter((member) => !member.isConstant);
    return recordsOf(table, members, targetKey);
  }
  if (control instanceof List) return table.length > 1 && table.some((cells) => cells.length > 1) ? table : undefined;
  const isNumber = row.shape?.kind === 'number';
  const cells = table.length === 1 || isNumber ? table.flat() : table.map((line) => line.join('\t'));
  const items = (isNumber ? cells.flatMap((cell) => splitNumbers(cell, row)) : cells).filter((item) => item.trim());
  // One copied cell ends in a line break that is no part of its value.
  return items.length > 1 || (items.length === 1 && /[\r\n]$/.test(text)) ? items : undefined;
}
