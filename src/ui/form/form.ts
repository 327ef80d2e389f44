import { batch, computed, type ReadonlySignal, signal } from '@preact/signals';
import type { FieldError } from '../../platform/contract/errors.ts';
import type { Json, JsonSchema } from '../../platform/contract/json.ts';
import { language } from '../i18n.ts';
import { controls } from './model/controls.ts';
import { type Context, Field, Reading, type Uploader } from './model/field.ts';
import { errorText } from './view/wording.ts';

export interface FormOptions {
  /** A value to start from. A draft goes before it. */
  value?: Json;
  draft?: Json;
  /** Without it, file controls are shown but take no files. */
  upload?: Uploader;
}

export interface Form {
  readonly root: Field;
  /** Errors that belong to no field on the page. */
  readonly unplaced: ReadonlySignal<FieldError[]>;
  readonly uploading: ReadonlySignal<boolean>;
  /** Also shows its errors, and focuses the first. */
  read(): { value: Json } | { errors: FieldError[] };
  /** The value so far, without whatever is wrong in it. Shows no errors. */
  peek(): Json;
  /** Shows the server's errors for the value that was last read. */
  showErrors(errors: FieldError[]): void;
  /** What was typed, for storage. Reading it in an effect subscribes to it. */
  draft(): Json;
  /** Empties the file controls, once a run has used their files. */
  forgetUploads(): void;
}

export function createForm(schema: JsonSchema, { value, draft, upload }: FormOptions = {}): Form {
  const context: Context = {
    root: schema,
    controls,
    locales: () => [language.value, navigator.language],
    upload,
    uploadsInFlight: signal(0),
    fileLists: new Set(),
  };
  const root = new Field(context, schema, draft ? { json: draft, isDraft: true } : { json: value });
  const unplaced = signal<FieldError[]>([]);
  const marked = new Set<Field>();
  let last: Reading | undefined;

  function show(errors: (FieldError & { field?: Field })[]): void {
    batch(() => {
      for (const field of marked) field.error.value = undefined;
      marked.clear();
      for (const { field, ...error } of errors) {
        if (!field || marked.has(field)) continue;
        field.error.value = error;
        field.reveal();
        marked.add(field);
      }
      unplaced.value = errors.filter(({ field }) => !field);
      [...marked][0]?.focus();
    });
  }

  return {
    root,
    unplaced,
    uploading: computed(() => context.uploadsInFlight.value > 0),
    draft: () => root.draft.value,
    peek: () => root.read('', new Reading()) ?? null,
    read() {
      last = new Reading();
      const read = root.read('', last);
      const faults = last.faults.map((fault) => ({ ...fault, message: errorText(fault, fault.field) }));
      show(faults);
      return faults.length > 0 ? { errors: faults.map(({ field, ...error }) => error) } : { value: read ?? null };
    },
    showErrors(errors) {
      const reading = last ?? new Reading();
      if (!last) root.read('', reading);
      // "No branch matched" adds nothing to an error that says what is wrong within the branch.
      const telling = errors.filter(
        ({ keyword, pointer }) =>
          !/^(if|anyOf|oneOf)$/.test(keyword) || !errors.some((other) => other.pointer.startsWith(`${pointer}/`)),
      );
      show(telling.map((error) => ({ ...error, field: fieldAt(error.pointer, reading) })));
    },
    forgetUploads() {
      for (const list of context.fileLists) list.value = [];
    },
  };
}

/** The visible field at a pointer, or the one control that holds all of a larger value. */
function fieldAt(pointer: string, { fields }: Reading): Field | undefined {
  let nearest = pointer;
  while (nearest && !fields.has(nearest)) nearest = nearest.slice(0, Math.max(nearest.lastIndexOf('/'), 0));
  const field = fields.get(nearest);
  const isWhole = field?.shape?.kind !== 'group' || (nearest === pointer && field.parent);
  return isWhole && !field?.isConstant ? field : undefined;
}
