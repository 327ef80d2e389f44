import { type Signal, signal } from '@preact/signals';
import type { Json, Pointer } from '../../../platform/contract/json.ts';
import { listOf, sameJson } from '../../../platform/contract/schema/index.ts';
import type { Control, Fail, Field, Reading, Start } from './field.ts';
import { type Option, type Shape, yesOrNo } from './shapes.ts';

/** By value or, as a pasted cell or a careless default names it, by a text that fits no other option as well. */
export function findOption(options: Option[], wanted: Json): Option | undefined {
  const same = options.find(({ value }) => sameJson(value, wanted));
  if (same || typeof wanted !== 'string') return same;
  const text = wanted.trim();
  const named = options.filter(({ value, title }) =>
    [`${value}`, title].some((name) => name?.toLowerCase() === text.toLowerCase()),
  );
  return named.length === 1 ? named[0] : named.find(({ value }) => `${value}` === text);
}

export class Choice implements Control {
  readonly options: Option[];
  readonly chosen: Signal<Option | undefined>;
  readonly isCheckbox: boolean;
  readonly readsBlank: boolean;
  readonly isConstant: boolean;
  /** A starting value that is not on offer. It is shown and refused, not dropped. */
  private readonly stray?: Option;

  constructor(field: Field, { options = [] }: Shape, { json = null }: Start) {
    const known = json === null ? undefined : findOption(options, json);
    if (json !== null && !known) this.stray = { value: json };
    this.options = this.stray ? [...options, this.stray] : options;
    this.chosen = signal(known ?? this.stray);
    const certain = !field.optional && field.shapes.length === 1 && field.role !== 'row';
    this.isCheckbox = certain && this.options === yesOrNo;
    this.readsBlank = this.isCheckbox || (certain && options.length === 1);
    this.isConstant = this.readsBlank && this.options.length === 1;
  }

  filled(): boolean {
    const value = this.chosen.value?.value;
    return this.isCheckbox ? value === true : value !== undefined;
  }

  read(_pointer: Pointer, _reading: Reading, fail: Fail): Json | undefined {
    const chosen = this.chosen.value ?? this.options[this.isCheckbox ? 1 : 0];
    return chosen === this.stray ? fail('enum') : chosen?.value;
  }

  draft(): Json {
    return this.chosen.value?.value ?? null;
  }
}

/** Several of a list, in the order in which they were ticked. */
export class Ticks implements Control {
  readonly options: Option[];
  readonly ticked: Signal<Option[]>;
  readonly readsBlank: boolean;

  constructor(field: Field, { options = [] }: Shape, { json }: Start) {
    this.options = options;
    this.ticked = signal(listOf(json).flatMap((value) => findOption(options, value) ?? []));
    this.readsBlank = field.depth > 1;
  }

  filled(): boolean {
    return this.ticked.value.length > 0;
  }

  read(): Json {
    return this.draft();
  }

  draft(): Json {
    return this.ticked.value.map(({ value }) => value);
  }
}
