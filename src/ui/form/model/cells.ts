import type { Json } from '../../../platform/contract/json.ts';
import { findOption } from './choices.ts';
import type { Field } from './field.ts';
import { List } from './list.ts';
import { parseNumber } from './numbers.ts';
import type { Option, Shape } from './shapes.ts';
import { isFilled } from './table.ts';
import { isOneLine, onOneLine } from './typed.ts';

// A pasted cell becomes a draft, which is how typed text is stored. So the box that gets it reads it as if typed.

/** As spreadsheets and people write them in the page's languages. */
const TRUE = /^(1|y|yes|wahr|ja|vrai|oui|verdadero|sí|истина|да|はい|是|نعم)$/;
const FALSE = /^(0|n|no|falsch|nein|faux|non|falso|ложь|нет|いいえ|否|لا)$/;

function optionNamed(cell: string, { options = [] }: Shape): Option | undefined {
  const word = cell.trim().toLowerCase();
  return (
    findOption(options, cell) ??
    options.find(({ value }) => typeof value === 'boolean' && (value ? TRUE : FALSE).test(word))
  );
}

/** A date or time as its picker holds it, where only one reading is possible. 03/04/2027 has two, and stays as it is. */
function forPicker(cell: string): string {
  return cell
    .trim()
    .replace(/^(\d\d?)\.(\d\d?)\.(\d{4})\b/, '$3-$2-$1')
    .replace(/^(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)/, (_, year, month, day) => `${year}-${padded(month)}-${padded(day)}`)
    .replace(/^(\d{4}-\d\d-\d\d) +/, '$1T')
    .replace(/(^|T)(\d):/, '$10$2:');
}

function padded(digits: string): string {
  return digits.padStart(2, '0');
}

/** The numbers that a cell lists. One number, or anything that is not all numbers, stays whole. */
export function splitNumbers(cell: string, { context }: Field): string[] {
  const isNumeric = (text: string): boolean => {
    const parsed = parseNumber(text, false, context.locales());
    return 'value' in parsed || parsed.keyword !== 'number';
  };
  if (isNumeric(cell)) return [cell];
  const separator = [/[;；]/, /[,，、،]\s+/, /[ \u3000]+/].find((each) => each.test(cell.trim())) ?? /[,，、،]/;
  const parts = cell.split(separator).filter(isFilled);
  return parts.every(isNumeric) ? parts.map((part) => part.trim()) : [cell];
}

/** The draft of a field in the shape that it now shows. */
export function draftOf(field: Field, inner: Json, variant = field.variant.value): Json {
  return [variant, 'asked', inner];
}

/** Nothing unless every one of them is there. */
export function allOf<Item>(items: (Item | undefined)[]): Item[] | undefined {
  return items.includes(undefined) ? undefined : (items as Item[]);
}

/** The shape that typing would use: the one on show or, where that cannot take the cell, the first that can. */
function shapeFor(cell: string, { shape, shapes }: Field): Shape | undefined {
  const choice = shapes.find((each) => each.kind === 'choice' && optionNamed(cell, each));
  if (shape?.kind === 'number' && choice && !/\p{Nd}/u.test(cell)) return choice;
  if (shape && /text|number|json|list|ticks/.test(shape.kind)) return shape;
  return choice ?? shapes.find(({ kind }) => /text|number/.test(kind)) ?? shape;
}

/** The draft of a field like `field` into which `cell` was entered. Nothing if no control of it takes a cell. */
export function cellDraft(cell: string, field: Field): Json | undefined {
  const shape = shapeFor(cell, field);
  const inner = shape && contentOf(cell, shape, field);
  return inner === undefined ? undefined : draftOf(field, inner, field.shapes.indexOf(shape as Shape));
}

function contentOf(cell: string, shape: Shape, field: Field): Json | undefined {
  switch (shape.kind) {
    case 'text':
    case 'number':
    case 'json': {
      const text = /^(date|time|date-time)$/.test(`${shape.schema.format}`) ? forPicker(cell) : cell;
      return isOneLine(shape) ? onOneLine(text) : text;
    }
    case 'choice':
      return optionNamed(cell, shape)?.value ?? cell;
    case 'ticks': {
      const names = optionNamed(cell, shape) ? [cell] : cell.split(/[\n,;]/).filter(isFilled);
      return allOf(names.map((name) => optionNamed(name, shape)?.value));
    }
    case 'list':
      return field.control instanceof List ? itemDrafts(cell.split('\n').filter(isFilled), field.control) : undefined;
    default:
      return undefined;
  }
}

/** The draft of a list like `list` that holds `cells`, each in its place. */
export function itemDrafts(cells: string[], list: List): Json[] | undefined {
  if (cells.length > list.places.length && list.mostRows === 0) return undefined;
  const row = list.row({});
  return allOf(
    cells.map((cell, index) => {
      const place = list.places[index];
      if (isFilled(cell)) return cellDraft(cell, place ?? row);
      // A blank row is skipped, which would move the cells after it. So it is sent empty, or asked about.
      return place ? null : [row.variant.value, row.nullable ? 'null' : 'empty', null];
    }),
  );
}
