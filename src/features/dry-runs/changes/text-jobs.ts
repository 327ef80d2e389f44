import type { Hunk } from '../contract/changes.ts';
import { hunksBetween, mergeText, withHunks } from './text.ts';
import { factsOf } from './text-facts.ts';

/** A buffer crosses between threads as plain bytes. */
export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
const hunksOf = (before: Uint8Array, after: Uint8Array): Hunk[] =>
  hunksBetween(asBuffer(before), asBuffer(after)) ?? [];

/** What the thread that compares texts can do. */
export const textJobs = {
  /** As JSON, which its reader can take in slices. */
  hunks: (before: Uint8Array, after: Uint8Array) => JSON.stringify(hunksOf(before, after)),
  facts: (before: Uint8Array, after: Uint8Array) => factsOf(hunksOf(before, after)),
  merge: (base: Uint8Array, ours: Uint8Array, theirs: Uint8Array): Uint8Array | undefined =>
    mergeText(asBuffer(base), asBuffer(ours), asBuffer(theirs)),
  withHunks: (before: Uint8Array, after: Uint8Array, hunks: Omit<Hunk, 'lines'>[]): Uint8Array =>
    withHunks(asBuffer(before), asBuffer(after), hunks),
};

export type TextJobs = typeof textJobs;
