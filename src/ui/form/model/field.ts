import { computed, type Signal, signal, untracked } from '@preact/signals';
import type { FieldError } from '../../../platform/contract/errors.ts';
import {
  childPointer,
  type Json,
  type JsonObject,
  type JsonSchema,
  type Pointer,
} from '../../../platform/contract/json.ts';
import { listOf, resolve, sameJson, typeOfValue, typesOf } from '../../../platform/contract/schema/index.ts';
import type { Upload } from '../../../platform/contract/tool-data.ts';
import { brokenBound } from './bounds.ts';
import { matches } from './conditions.ts';
import { isSecret, type Shape, shapesOf } from './shapes.ts';

export interface Uploader {
  send(file: File, pointer: Pointer, onProgress: (fraction: number) => void, signal: AbortSignal): Promise<Upload>;
  remove(id: string): void;
}

/** What the fields of one form share. */
export interface Context {
  root: JsonSchema;
  /** The control for each kind of shape. Controls hold fields in their turn, so a field is given these. */
  controls: Record<Shape['kind'], new (field: Field, shape: Shape, start: Start) => Control>;
  /** The locales whose way of writing numbers the reader may follow. */
  locales(): string[];
  upload?: Uploader;
  uploadsInFlight: Signal<number>;
  /** The files of every file control, shown or not. */
  fileLists: Set<Signal<unknown[]>>;
}

/** What a field begins with. A draft comes from storage, so it may be stale or malformed. */
export interface Start {
  json?: Json;
  isDraft?: boolean;
}

export interface Fault {
  field: Field;
  pointer: Pointer;
  keyword: string;
  params?: JsonObject;
}

/** Gathered in one pass over the form. */
export class Reading {
  readonly faults: Fault[] = [];
  /** Blank list rows are skipped, so only a reading can tell which field a pointer means. */
  readonly fields = new Map<Pointer, Field>();
}

/** Holds what has been entered in one shape of a field. */
export interface Control {
  /** Whether the reader has entered anything. */
  filled(): boolean;
  /** Whether it has a value to give even so, as an unticked box has. */
  readonly readsBlank?: boolean;
  /** Whether it has one possible value, so that there is nothing to ask. */
  readonly isConstant?: boolean;
  /** The fields within it that wait behind "more". */
  folds?(): Field[];
  /** The draft with which another variant of the same kind starts. */
  carriedDraft?(): Json;
  read(pointer: Pointer, reading: Reading, fail: Fail): Json | undefined;
  draft(): Json;
}

export type Fail = (keyword: string, params?: JsonObject) => undefined;

/** Past this depth, a level waits to be asked for. */
const EAGER_DEPTH = 8;

/** A `place` is a tuple's item or an entry's value; a `name` is an entry's name. */
type Role = 'member' | 'row' | 'place' | 'name';

/**
 * What a blank field stands for, if not "leave it out": the empty value of its type, null, or (`asked`, for a row that
 * was added or a variant that was picked) whatever it can say without any input.
 */
export type Intent = '' | 'empty' | 'null' | 'asked';

function isEmpty(value: Json | undefined): boolean {
  return ['', [], {}].some((empty) => sameJson(empty, value));
}

/** One input: which shape it is in, what that holds, and whether it is sent at all. */
export class Field {
  readonly schema: JsonSchema;
  readonly shapes: Shape[];
  readonly nullable: boolean;
  /** May be left blank. A required input that allows null is then null. */
  readonly optional: boolean;
  readonly depth: number;
  /** Grows its first level without being asked. Recursion never does. */
  readonly eager: boolean;
  /** An index into `shapes`, or -1 before there is one. */
  readonly variant: Signal<number>;
  readonly intent: Signal<Intent>;
  readonly error = signal<Pick<FieldError, 'keyword' | 'params'> & { message?: string }>();
  /** Whether its parts are showing, and whether those that it folds away are too. */
  readonly open: Signal<boolean>;
  readonly unfolded = signal(false);
  readonly wantsFocus = signal(false);
  private readonly made = new Map<number, Control>();
  /** The draft of a required input's default, which does not count as something entered. */
  private readonly defaultDraft?: Json;

  constructor(
    readonly context: Context,
    readonly source: Json,
    start: Start,
    readonly parent?: Field,
    readonly role: Role = 'member',
    readonly key = '',
    readonly required = true,
  ) {
    ({ shapes: this.shapes, nullable: this.nullable } = shapesOf(source, context.root));
    this.schema = resolve(source, context.root);
    this.optional = !required || (this.nullable && role !== 'row');
    this.depth = parent ? parent.depth + 1 : 0;
    const recurs = this.ancestors().some((ancestor) => sameJson(ancestor.source, source));
    this.eager = !parent || (!this.optional && !recurs && this.depth < EAGER_DEPTH);

    // A default that leads back to its own schema would unfold without end.
    const preset = required && role !== 'row' && !recurs ? (this.schema.default ?? undefined) : undefined;
    if (preset !== undefined && !isSecret(this.schema)) {
      const [variant, intent, json] = this.unpack({ json: preset });
      this.defaultDraft = [variant, intent, this.make(variant, { json })?.draft() ?? null];
    }
    const begin = start.json === undefined || (start.isDraft && !start.json) ? { json: preset } : start;
    const [variant, intent, json] = this.unpack(begin);
    this.variant = signal(variant);
    this.intent = signal(intent);
    this.made.clear();
    if (variant >= 0) this.make(variant, { json, isDraft: begin.isDraft });
    this.open = signal(variant >= 0);
    this.unfolded.value = !begin.isDraft && json !== undefined && !Array.isArray(json);
  }

  private unpack({ json, isDraft }: Start): [variant: number, intent: Intent, json?: Json] {
    const { shapes } = this;
    const hasParts =
      shapes[0]?.kind === 'group' || Array.isArray(shapes[0]?.schema.prefixItems ?? shapes[0]?.schema.items);
    const first = shapes.length === 0 || (hasParts && !this.eager) ? -1 : 0;
    if (isDraft) {
      const [variant, intent, inner] = listOf(json);
      const known = (['empty', 'null', 'asked'] as const).find((each) => each === intent) ?? '';
      return typeof variant === 'number' && shapes[variant] ? [variant, known, inner] : [first, known];
    }
    if (json === undefined || shapes.length === 0) return [first, json === null ? 'null' : ''];
    const fitting = shapes.filter(({ schema, options, kind }) => {
      const allowed = kind === 'choice' ? { enum: options?.map(({ value }) => value) ?? [] } : schema;
      return matches(allowed, json, this.context.root, true);
    });
    // Formats are not checked here, so a shape without one is the surer fit.
    const surest = fitting.find(({ schema, kind }) => !schema.format && kind !== 'json') ?? fitting[0];
    const exact = shapes.indexOf(surest as Shape);
    if (json === null && exact < 0) return [first, this.nullable ? 'null' : ''];
    const variant = exact >= 0 ? exact : shapes.findIndex(({ schema }) => typesOf(schema)[0] === typeOfValue(json));
    return [Math.max(variant, 0), isEmpty(json) && shapes[variant]?.kind !== 'choice' ? 'empty' : 'asked', json];
  }

  private make(variant: number, start: Start): Control | undefined {
    const shape = this.shapes[variant];
    if (shape && !this.made.has(variant))
      this.made.set(
        variant,
        untracked(() => new this.context.controls[shape.kind](this, shape, start)),
      );
    return this.made.get(variant);
  }

  child(role: Role, key: string, schema: Json, required: boolean, start: Start): Field {
    return untracked(() => new Field(this.context, schema, start, this, role, key, required));
  }

  ancestors(): Field[] {
    return this.parent ? [this.parent, ...this.parent.ancestors()] : [];
  }

  /** With `*` for any item. */
  get pointer(): Pointer {
    return this.parent ? childPointer(this.parent.pointer, this.key) : '';
  }

  get shape(): Shape | undefined {
    return this.shapes[this.variant.value];
  }

  get control(): Control | undefined {
    return this.made.get(this.variant.value);
  }

  /** Each shape keeps what was typed in it. An object's variant starts with the members that the last one had. */
  choose(variant: number): void {
    const json = this.shape?.kind === this.shapes[variant]?.kind ? this.control?.carriedDraft?.() : undefined;
    this.make(variant, json ? { json, isDraft: true } : {});
    this.variant.value = variant;
    this.open.value = true;
  }

  ask(variant = 0): void {
    this.choose(variant);
    this.intent.value = 'asked';
  }

  /** Opens whatever hides it, then takes the focus. */
  focus(): void {
    this.reveal();
    this.wantsFocus.value = true;
  }

  reveal(): void {
    const { parent } = this;
    if (!parent) return;
    parent.open.value = true;
    if (parent.folds().includes(this)) parent.unfolded.value = true;
    parent.reveal();
  }

  /** The parts that wait behind "more": optional members beyond a few, or the tail of a very long list. */
  folds(): Field[] {
    return this.control?.folds?.() ?? [];
  }

  /** Has one possible value, so there is nothing to ask. */
  get isConstant(): boolean {
    return this.control?.isConstant ?? (!this.shapes[0] && this.required);
  }

  /** Whether the control itself holds anything. */
  readonly typedIn = computed((): boolean => Boolean(this.control?.filled()));

  /** Whether the reader has given it a value, so that an optional parent is sent too. */
  readonly filled = computed((): boolean => {
    if (this.defaultDraft && !this.draft.value) return false;
    if (this.typedIn.value) return true;
    if (this.intent.value !== 'asked' || !this.control?.readsBlank) return /empty|null/.test(this.intent.value);
    const value = this.blankValue();
    return value !== undefined && !isEmpty(value);
  });

  /** What the control says without any input, unless it needs some. */
  blankValue(): Json | undefined {
    const trial = new Reading();
    const value = this.control?.read('', trial, () => undefined);
    return trial.faults.length === 0 ? value : undefined;
  }

  readonly draft = computed((): Json => {
    const draft = [this.variant.value, this.intent.value, this.control?.draft() ?? null];
    return sameJson(draft, this.defaultDraft) ? null : draft;
  });

  /** Nothing for an input that is left out, or that is wrong: `reading` then has the fault. */
  read(pointer: Pointer, reading: Reading, needed = this.required || this.filled.value): Json | undefined {
    reading.fields.set(pointer, this);
    if (!needed) return undefined;
    const fail: Fail = (keyword, params) => void reading.faults.push({ field: this, pointer, keyword, params });
    const { control, shape } = this;
    const intent = this.intent.value;
    const blank = !this.typedIn.value && intent !== 'empty';
    const speaks = control?.readsBlank && (!this.nullable || this.filled.value);
    if (blank && (intent === 'null' || (this.nullable && !speaks))) return null;
    if (!control || !shape || (blank && !speaks)) return fail('required');

    const faults = reading.faults.length;
    const value = control.read(pointer, reading, fail);
    const keyword = value !== undefined && reading.faults.length === faults && brokenBound(shape.schema, value);
    return keyword ? fail(keyword, { limit: shape.schema[keyword] as number }) : value;
  }
}
