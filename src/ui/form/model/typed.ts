import { type Signal, signal } from '@preact/signals';
import { isJsonObject, type Json, type Pointer } from '../../../platform/contract/json.ts';
import { listOf, textOf } from '../../../platform/contract/schema/index.ts';
import type { Control, Fail, Field, Reading, Start } from './field.ts';
import { List } from './list.ts';
import { parseNumber } from './numbers.ts';
import type { Shape } from './shapes.ts';
import { isSecret } from './shapes.ts';

/** Stands for a date picker that is half filled in, which the browser reports as empty. */
export const UNFINISHED = '?';

const pickers = new Map<Json | undefined, [type: string, holds: RegExp]>([
  ['date', ['date', /^\d{4,}-\d\d-\d\d$/]],
  ['time', ['time', /^\d\d:\d\d(:\d\d)?$/]],
  ['date-time', ['datetime-local', /^\d{4,}-\d\d-\d\dT\d\d:\d\d(:\d\d)?$/]],
]);

/** Whether its box cannot hold a line break. Any other box grows. */
export function isOneLine({ kind, schema }: Shape): boolean {
  const formats = /^(date|time|duration|(idn-)?(email|hostname)|ipv[46]|[ui]ri|url|uuid|password$)/;
  return kind === 'number' || formats.test(textOf(schema.format) ?? '');
}

/** A browser joins the lines that are put into a one-line box, so breaks and tabs become marks that stay in view. */
export function onOneLine(text: string): string {
  return text
    .replace(/^\s*[\t\n]|[\t\n]\s*$/g, '')
    .replaceAll('\n', '↵')
    .replaceAll('\t', '⇥');
}

/** A box to type in. It keeps the text as typed, and makes sense of it only when read. */
export class Typed implements Control {
  readonly text: Signal<string>;
  /** The `type` of the browser's picker. A value that a picker cannot show gets a plain box. */
  readonly picker?: string;
  /** A value with a syntax of its own: one line, where spaces around it mean nothing. */
  readonly isToken: boolean;
  readonly isOneLine: boolean;
  /** Spreadsheet cells were pasted into this free text, and the reader has not yet said that they are one value. */
  readonly holdsCells: Signal<boolean>;
  /** A number given as a number is never ambiguous. */
  private readonly given?: number;

  constructor(
    private readonly field: Field,
    readonly shape: Shape,
    { json: start, isDraft }: Start,
  ) {
    this.holdsCells = signal(Boolean(isDraft) && Array.isArray(start));
    const json = this.holdsCells.value ? listOf(start)[0] : start;
    let text = typeof json === 'string' || typeof json === 'number' ? String(json) : '';
    if (shape.kind === 'json' && !isDraft) text = JSON.stringify(json, null, 2) ?? '';
    if (shape.kind === 'number' && typeof json === 'number') this.given = json;
    const [type, holds] = (shape.kind === 'text' && pickers.get(shape.schema.format)) || [];
    if (type && text === UNFINISHED) text = '';
    if (!text || holds?.test(text)) this.picker = type;
    this.text = signal(text);
    this.isOneLine = isOneLine(shape);
    this.isToken = this.isOneLine && shape.schema.format !== 'password';
  }

  get holdsSeveral(): boolean {
    return this.isOneLine ? /[↵⇥]/.test(this.text.value) : this.holdsCells.value;
  }

  filled(): boolean {
    return (this.isToken || this.shape.kind === 'json' ? this.text.value.trim() : this.text.value) !== '';
  }

  read(_pointer: Pointer, _reading: Reading, fail: Fail): Json | undefined {
    const text = this.text.value;
    const { kind, schema } = this.shape;
    const { field } = this;
    if (this.holdsSeveral) return fail('several');
    if (kind === 'json') return readJson(text, schema.type === 'object', fail);
    if (kind === 'number') {
      if (text === String(this.given)) return this.given;
      const list = field.role === 'row' && field.parent?.control;
      const isAlone = list instanceof List && list.rows.value.every((row) => row === field || !row.filled.value);
      const parsed = parseNumber(text, schema.type === 'integer', field.context.locales(), isAlone);
      return 'value' in parsed ? parsed.value : fail(parsed.keyword, parsed.params);
    }
    if (this.picker && text === UNFINISHED) return fail('format', { format: schema.format as string });
    // A picker takes the year 27 for 0027, and allows six digits.
    if (/^date(-time)?$/.test(`${schema.format}`) && !/^\s*[1-9]\d{3}-/.test(text) && text !== field.schema.default)
      return fail(this.picker ? 'year' : 'dateOrder');
    if (!this.picker) return this.isToken ? text.trim() : text;
    return this.picker === 'date' ? text : withOffset(text);
  }

  draft(): Json {
    if (isSecret(this.shape.schema) || isSecret(this.field.schema)) return '';
    if (this.holdsCells.value) return [this.text.value];
    return this.text.value === String(this.given) ? (this.given ?? this.text.value) : this.text.value;
  }
}

/** Pickers give a time on the reader's clock. The formats need seconds and an offset too. */
function withOffset(local: string): string {
  const east = -Math.round((local.includes('T') ? new Date(local) : new Date()).getTimezoneOffset());
  const offset = new Date(Math.abs(east) * 60_000).toISOString().slice(11, 16);
  return `${local}${/:.*:/.test(local) ? '' : ':00'}${east === 0 ? 'Z' : (east < 0 ? '-' : '+') + offset}`;
}

function readJson(text: string, objectOnly: boolean, fail: Fail): Json | undefined {
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch {
    return fail('json');
  }
  const numbers = text.replace(/"(?:[^"\\]|\\.)*"/g, '').match(/\d[\d.e+-]*/gi) ?? [];
  if (numbers.some((each) => !Number.isFinite(+each) || (!/e/i.test(each) && +each > Number.MAX_SAFE_INTEGER)))
    return fail('inexact');
  return objectOnly && !isJsonObject(value) ? fail('jsonObject') : value;
}
