import { computed, type ReadonlySignal, type Signal, signal } from '@preact/signals';
import {
  childPointer,
  type Json,
  type JsonObject,
  type JsonSchema,
  type Pointer,
} from '../../../platform/contract/json.ts';
import { listOf, memberOf, objectOf, requiredOf, sameJson } from '../../../platform/contract/schema/index.ts';
import { applyConditions, isConditional } from './conditions.ts';
import type { Field } from './field.ts';
import { type Control, Reading, type Start } from './field.ts';
import { extrasOf, type Shape } from './shapes.ts';

/** A property whose name the reader chooses. */
export interface Entry {
  name: Field;
  value: Field;
}

/** How many conditions may set each other off in a chain. */
const CONDITION_PASSES = 5;

/** An object: its declared members, and named entries if it takes others. */
export class Group implements Control {
  readonly members: ReadonlySignal<Field[]>;
  readonly entries: Signal<Entry[]>;
  readonly extras?: Json;
  readonly readsBlank = true;
  /** Members that a condition has put away are kept, with what was typed in them. */
  private readonly made = new Map<string, Field>();

  constructor(
    private readonly field: Field,
    private readonly shape: Shape,
    { json, isDraft }: Start,
  ) {
    const { schema } = shape;
    const starts = isDraft ? listOf(json)[0] : json;
    const membersOf = (current: JsonSchema): Field[] =>
      [...new Set([...Object.keys(objectOf(current.properties)), ...requiredOf(current)])]
        .map((key) => this.member(current, key, { json: memberOf(starts, key), isDraft }))
        .filter((member) => member.shapes.length > 0 || member.nullable);

    this.extras = extrasOf(schema, field.depth === 0);
    let members = membersOf(schema);
    this.members = computed(() => {
      for (let pass = 0; isConditional(schema) && pass < CONDITION_PASSES; pass++)
        members = membersOf(applyConditions(schema, this.valuesIn(members), field.context.root));
      return members;
    });
    const declared = this.members.peek().map(({ key }) => key);
    const entries = isDraft
      ? listOf(listOf(json)[1]).map(listOf)
      : Object.entries(objectOf(json)).filter(([key]) => !declared.includes(key));
    // What a starting value holds beyond the declared members is shown, not dropped.
    if (entries.length > 0 && schema.additionalProperties !== false) this.extras ??= true;
    this.entries = signal(this.extras ? entries.map(([name, value]) => this.entry(name, value, isDraft)) : []);
  }

  private member(schema: JsonSchema, key: string, start: Start): Field {
    const own = memberOf(schema.properties, key) ?? this.extras ?? true;
    const required = requiredOf(schema).includes(key);
    const old = this.made.get(key);
    if (old?.required === required && sameJson(old.source, own)) return old;
    const member = this.field.child(
      'member',
      key,
      own,
      required,
      old ? { json: old.draft.peek(), isDraft: true } : start,
    );
    this.made.set(key, member);
    return member;
  }

  private valuesIn(members: Field[]): JsonObject {
    return Object.fromEntries(readMembers(members, '', new Reading()));
  }

  private entry(name?: Json, value?: Json, isDraft?: boolean): Entry {
    const names = { type: 'string', allOf: [this.shape.schema.propertyNames ?? true] };
    return {
      name: this.field.child('name', '', names, true, { json: name, isDraft }),
      value: this.field.child('place', '*', this.extras ?? true, true, { json: value, isDraft }),
    };
  }

  add(): void {
    const entry = this.entry();
    this.entries.value = [...this.entries.value, entry];
    entry.name.focus();
  }

  folds(): Field[] {
    const members = this.members.value;
    const shown = members.filter((member) => member.required && !member.isConstant).length;
    const folded = members.filter((member) => !member.required).slice(Math.max(3 - shown, 0));
    return folded.length > 1 ? folded : [];
  }

  carriedDraft(): Json {
    const kept = this.members.value.filter(({ shape, filled }) => shape?.kind !== 'choice' && filled.value);
    return [Object.fromEntries(kept.map(({ key, draft }) => [key, draft.value]))];
  }

  private filledEntries(): Entry[] {
    return this.entries.value.filter(({ name, value }) => name.filled.value || value.filled.value);
  }

  filled(): boolean {
    return this.members.value.some((member) => member.filled.value) || this.filledEntries().length > 0;
  }

  read(pointer: Pointer, reading: Reading): Json {
    const values = readMembers(this.members.value, pointer, reading);
    const taken = new Set(this.members.value.map(({ key }) => key));
    for (const { name, value } of this.filledEntries()) {
      const key = name.read(`${pointer}/`, reading);
      if (typeof key !== 'string') continue;
      const at = childPointer(pointer, key);
      if (taken.has(key)) reading.faults.push({ field: name, pointer: at, keyword: 'duplicate' });
      taken.add(key);
      values.push([key, value.read(at, reading) ?? null]);
    }
    // Unlike assignment, this makes `__proto__` a property like any other.
    return Object.fromEntries(values);
  }

  draft(): Json {
    return [
      Object.fromEntries(this.members.value.map(({ key, draft }) => [key, draft.value])),
      this.entries.value.map(({ name, value }) => [name.draft.value, value.draft.value]),
    ];
  }
}

function readMembers(members: Field[], pointer: Pointer, reading: Reading): [string, Json][] {
  return members.flatMap((member): [string, Json][] => {
    const value = member.read(childPointer(pointer, member.key), reading);
    return value === undefined ? [] : [[member.key, value]];
  });
}
