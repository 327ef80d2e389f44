import { type Signal, signal } from '@preact/signals';
import { childPointer, type Json, type Pointer } from '../../../platform/contract/json.ts';
import { itemsOf, listOf } from '../../../platform/contract/schema/index.ts';
import type { Control, Field, Reading, Start } from './field.ts';
import type { Shape } from './shapes.ts';

const MOST_STARTING_ROWS = 5;
const ROWS_SHOWN = 100;

/** A list, after the fixed places of a tuple if it has any. Blank rows are skipped. */
export class List implements Control {
  readonly places: Field[];
  readonly rows: Signal<Field[]>;
  /** The last paste that became rows. */
  readonly pasted = signal<{ count: number; undo?(): void }>();
  readonly mostRows: number;
  readonly readsBlank: boolean;
  private readonly rest: Json;

  constructor(
    private readonly field: Field,
    { schema }: Shape,
    { json, isDraft }: Start,
  ) {
    const { leading, rest } = itemsOf(schema);
    const items = listOf(json);
    const least = Number(schema.minItems ?? leading.length);
    this.rest = rest;
    this.places = leading.map((place, index) =>
      field.child('place', `${index}`, place, index < least, { json: items[index], isDraft }),
    );
    this.mostRows = rest === false ? 0 : Number(schema.maxItems ?? Infinity) - leading.length;
    // An empty list as a whole input is more often a slip than intended, and it would cost a run.
    this.readsBlank = field.depth > 1 || leading.length > 0;
    const blanks = json === undefined && field.eager && leading.length === 0 ? Math.max(least, 1) : 0;
    this.rows = signal([
      ...items.slice(leading.length).map((item) => this.row({ json: item, isDraft })),
      ...Array.from({ length: Math.min(blanks, this.mostRows, MOST_STARTING_ROWS) }, () => this.row({})),
    ]);
  }

  row(start: Start): Field {
    return this.field.child('row', '*', this.rest, true, start);
  }

  add(after = this.rows.value.at(-1)): void {
    const row = this.row({});
    row.ask();
    this.rows.value = this.rows.value.toSpliced(this.rows.value.indexOf(after as Field) + 1, 0, row);
    row.focus();
  }

  folds(): Field[] {
    return this.rows.value.slice(ROWS_SHOWN);
  }

  filled(): boolean {
    return [...this.places, ...this.rows.value].some((item) => item.filled.value);
  }

  read(pointer: Pointer, reading: Reading): Json {
    const items = [...this.places, ...this.rows.value.filter((row) => row.filled.value)];
    // A tuple can end early, but it cannot have a gap.
    const count = items.findLastIndex((item) => item.required || item.filled.value) + 1;
    return items.slice(0, count).map((item, index) => item.read(childPointer(pointer, index), reading, true) ?? null);
  }

  draft(): Json {
    return [...this.places, ...this.rows.value].map((item) => item.draft.value);
  }
}
