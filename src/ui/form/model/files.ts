import { type Signal, signal } from '@preact/signals';
import type { Json, Pointer } from '../../../platform/contract/json.ts';
import { listOf, objectOf, textOf } from '../../../platform/contract/schema/index.ts';
import type { Control, Fail, Field, Reading, Start } from './field.ts';
import type { Shape } from './shapes.ts';

export interface FileEntry {
  name: string;
  bytes: number;
  /** Has an id once it has arrived, or a failure if it did not. */
  state: Signal<{ id?: string; fraction?: number; failure?: unknown }>;
  /** A reload loses it, so the reader must then choose it again. */
  file?: File;
  cancel?: () => void;
}

/** One file, or several in order. The view does the sending. */
export class Files implements Control {
  readonly entries: Signal<FileEntry[]>;
  readonly many: boolean;

  constructor(
    field: Field,
    readonly shape: Shape,
    { json, isDraft }: Start,
  ) {
    this.many = shape.schema.items !== undefined;
    const saved = listOf(isDraft ? json : []).map(objectOf);
    this.entries = signal(
      saved
        .filter(({ name }) => textOf(name))
        .map(({ id, name, bytes }) => ({
          name: `${name}`,
          bytes: Number(bytes),
          state: signal(textOf(id) ? { id: `${id}` } : { failure: 'interrupted' }),
        })),
    );
    field.context.fileLists.add(this.entries);
  }

  filled(): boolean {
    return this.entries.value.length > 0;
  }

  read(_pointer: Pointer, _reading: Reading, fail: Fail): Json | undefined {
    const states = this.entries.value.map(({ state }) => state.value);
    if (states.some(({ failure }) => failure)) return fail('uploadFailed');
    const ids = states.flatMap(({ id }) => id ?? []);
    if (ids.length < states.length) return fail('uploading');
    return this.many ? ids : ids[0];
  }

  /** Holds the files that have not arrived too, so that none goes missing unseen. */
  draft(): Json {
    return this.entries.value.map(({ name, bytes, state }) => ({ id: state.value.id ?? null, name, bytes }));
  }
}
