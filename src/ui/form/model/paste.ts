import type { Json } from '../../../platform/contract/json.ts';
import { allOf, cellDraft, draftOf, itemDrafts, splitNumbers } from './cells.ts';
import { isConditional } from './conditions.ts';
import type { Field } from './field.ts';
import { Group } from './group.ts';
import { List } from './list.ts';
import { type HeadedTable, headedTable, isFilled, tableOf, widthOf } from './table.ts';
import { isOneLine } from './typed.ts';

/** The drafts of the rows that a text means. `unfit` for a table that the row has no places for; nothing for one value. */
type Rows = Json[] | 'unfit' | undefined;

/** A group's members in the order in which the page shows them. */
function shownMembers(row: Field, { members }: Group): Field[] {
  const folded = row.folds();
  return [...members.value.filter((member) => !member.isConstant && !folded.includes(member)), ...folded];
}

/** Whether a heading says where every cell belongs. A column may be unknown only if no input could be meant by it. */
function isClear({ columns, rows }: HeadedTable, row: Field, group: Group): boolean {
  const named = columns.filter(Boolean);
  const namesAll =
    !group.extras &&
    !isConditional(row.shape?.schema ?? {}) &&
    shownMembers(row, group).every((member) => named.includes(member));
  const fits = (cell: string, index: number): boolean =>
    !isFilled(cell) || Boolean(columns[index]) || (namesAll && index < columns.length);
  return rows.length > 0 && new Set(named).size === named.length && rows.every((cells) => cells.every(fits));
}

function recordDrafts({ columns, rows }: HeadedTable, row: Field): Rows {
  const records = rows.map((cells) => {
    const members = cells.flatMap((cell, index) => {
      const column = columns[index];
      if (!column || !isFilled(cell)) return [];
      const draft = cellDraft(cell, column);
      return [draft === undefined ? undefined : [column.key, draft]];
    });
    const entries = allOf(members);
    return entries && draftOf(row, [Object.fromEntries(entries)]);
  });
  return allOf(records) ?? 'unfit';
}

/** Cells go to the members named by a heading row or, without one, to those from the target on. */
function recordsIn(text: string, row: Field, group: Group, target: Field): Rows {
  for (const separator of '\t;,') {
    const headed = headedTable(tableOf(text, separator), group.members.value);
    // Prose has commas too, so one name among them makes no heading.
    if (!headed || (separator !== '\t' && headed.columns.filter(Boolean).length < 2)) continue;
    return isClear(headed, row, group) ? recordDrafts(headed, row) : 'unfit';
  }
  const rows = tableOf(text);
  // Indented text has tabs too, but only before the words.
  const isGrid = rows.every((cells) => cells.length === rows[0]?.length) && rows.some(([cell]) => cell);
  if (!isGrid) return rows.some((cells) => cells.filter(isFilled).length > 1) ? 'unfit' : undefined;
  if (rows[0]?.length === 1) return undefined;
  const members = shownMembers(row, group);
  const columns = members.slice(members.indexOf(target));
  return rows.every((cells) => widthOf(cells) <= columns.length) ? recordDrafts({ columns, rows }, row) : 'unfit';
}

/** Each line is a row that is itself a list or a tuple. */
function listsIn(text: string, row: Field, list: List, target: Field): Rows {
  const table = tableOf(text);
  if (table.every((cells) => cells.length === 1)) return undefined;
  const before = list.places.slice(0, Math.max(list.places.indexOf(target), 0)).map(() => '');
  const width = table.reduce((widest, cells) => Math.max(widest, widthOf(cells)), 0);
  const lists = allOf(table.map((cells) => itemDrafts([...before, ...cells.slice(0, width)], list)));
  return lists?.map((items) => draftOf(row, items)) ?? 'unfit';
}

function itemsIn(text: string, row: Field): Rows {
  const table = tableOf(text);
  const isNumber = row.shape?.kind === 'number';
  const cells =
    table.length === 1 || isNumber ? table.flat() : table.map((line) => line.slice(0, widthOf(line)).join('\t'));
  const items = (isNumber ? cells.flatMap((cell) => splitNumbers(cell, row)) : cells).filter(isFilled);
  // One copied cell ends in a line break that is no part of its value.
  const isSeveral = items.length > 1 || (items.length === 1 && text.endsWith('\n'));
  return isSeveral ? allOf(items.map((item) => cellDraft(item, row))) : undefined;
}

function rowsIn(text: string, row: Field, target: Field): Rows {
  const { control } = row;
  if (control instanceof Group)
    return control.members.value.includes(target) ? recordsIn(text, row, control, target) : undefined;
  return control instanceof List ? listsIn(text, row, control, target) : itemsIn(text, row);
}

function replaceRow(row: Field, list: List, drafts: Json[], whole?: Json): void {
  const { rows, pasted } = list;
  const made = drafts.map((json) => list.row({ json, isDraft: true }));
  for (const each of made)
    each.unfolded.value = each.control instanceof Group && each.folds().some(({ filled }) => filled.value);
  rows.value = rows.value.flatMap((each) => (each === row ? made : each));
  made[0]?.focus();
  function undo(): void {
    const one = list.row({ json: whole, isDraft: true });
    rows.value = rows.value.flatMap((each) => (each === made[0] ? one : made.includes(each) ? [] : each));
    pasted.value = undefined;
    one.focus();
  }
  pasted.value = made.length > 1 ? { count: made.length, undo: whole ? undo : undefined } : undefined;
}

/**
 * Turns text that was pasted into `target`, in a blank row, into a row for each of its values.
 * Gives nothing if the text is one value, and an error if it is a table that does not fit.
 */
export function spread(text: string, target: Field): 'spread' | { keyword: string } | undefined {
  // The outer row comes first, so that a grid fills a list of lists.
  for (const row of [target.parent, target]) {
    const list = row?.parent?.control;
    if (!row || !(list instanceof List) || !list.rows.value.includes(row) || row.typedIn.value) continue;
    const drafts = rowsIn(text, row, target);
    if (!drafts) continue;
    if (drafts === 'unfit') return { keyword: row.control instanceof Group ? 'columns' : 'several' };
    const isFreeText = target.shape?.kind === 'text' && !isOneLine(target.shape) && !(row.control instanceof List);
    const own = draftOf(target, text);
    const whole = row === target ? own : draftOf(row, [{ [target.key]: own }]);
    replaceRow(row, list, drafts, isFreeText ? whole : undefined);
    return 'spread';
  }
  return undefined;
}
