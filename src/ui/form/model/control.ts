import type { Signal } from '@preact/signals';
import type { Upload } from '../../../features/links/contract/inputs.ts';
import type { Json, JsonObject, JsonSchema, Pointer } from '../../../platform/contract/json.ts';
import type { Field } from './field.ts';

export interface Uploader {
  send(file: File, pointer: Pointer, onProgress: (fraction: number) => void, signal: AbortSignal): Promise<Upload>;
  remove(id: string): void;
}

/** What the fields of one form share. */
export interface Context {
  root: JsonSchema;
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
  read(pointer: Pointer, reading: Reading, fail: Fail): Json | undefined;
  draft(): Json;
}

export type Fail = (keyword: string, params?: JsonObject) => undefined;
