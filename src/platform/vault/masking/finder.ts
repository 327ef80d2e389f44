import type { Steps } from '../../system/slices.ts';
import { beforeDumpLine, pastDumpLine } from './dumps.ts';
import { addBase64Ends, addEdges } from './edges.ts';
import { GRAM, Needles } from './needles.ts';
import { QuotedValues } from './quoted.ts';
import { addOtherEnd } from './shortened.ts';
import { Skeleton } from './skeleton.ts';
import { type Form, formsOf, type Target } from './targets.ts';
import { assignmentsIn, LONGEST_SEPARATOR, standsAlone, wordsIn } from './words.ts';

export interface Span {
  start: number;
  end: number;
  marker: string;
}

/** Says where in a text the secrets are. */
export class Finder {
  readonly exactForms: Form[] = [];
  readonly skeletonForms: Form[] = [];
  /** No match needs more of a form than this. */
  reach = GRAM;
  readonly #exact = new Needles<Form>();
  readonly #skeletal = new Needles<Form>();
  readonly #quoted = new QuotedValues<Form>();
  readonly #words: Form[] = [];
  readonly #skeleton = new Skeleton();

  *add(target: Target): Steps<void> {
    for (const form of formsOf(target)) {
      const { search, bytes, name } = form;
      if (search === 'word') this.#words.push(form);
      else if (search === 'quoted') this.#quoted.add(form);
      else if (bytes.length < GRAM) continue;
      else yield* (search === 'exact' ? this.#exact : this.#skeletal).add(form);
      if (form.isUnawaited) continue;
      (search === 'skeleton' ? this.skeletonForms : this.exactForms).push(form);
      this.reach = Math.max(this.reach, form.least + (name === undefined ? 0 : name.length + LONGEST_SEPARATOR));
    }
  }

  get isEmpty(): boolean {
    return this.exactForms.length === 0 && this.skeletonForms.length === 0;
  }

  /** In order, and merged where they overlap. */
  find(text: Buffer): Span[] {
    const spans: Span[] = [];
    const skeleton = this.#skeleton.read(text);
    for (const { start, end, needle } of [...this.#exact.find(text), ...this.#quoted.find(text, skeleton)]) {
      const span = { start, end, marker: needle.marker };
      if (needle.whole) addOtherEnd(span, text, needle.whole);
      if (!needle.isWord || standsAlone(text, span)) spans.push(span);
    }
    for (const { start, end, needle } of this.#skeletal.find(skeleton.bytes.subarray(0, skeleton.length))) {
      const span = { start: skeleton.startOf(start), end: skeleton.endOf(end - 1), marker: needle.marker };
      if (needle.hasFringe) addBase64Ends(span, text);
      if (needle.edges) addEdges(span, text, needle.edges);
      spans.push({ ...span, start: beforeDumpLine(text, span.start), end: pastDumpLine(text, span.end) });
    }
    for (const { name, bytes, marker } of this.#words) {
      const found = name === undefined ? wordsIn(text, bytes) : assignmentsIn(text, name, bytes);
      for (const word of found) spans.push({ ...word, marker });
    }
    return merged(spans, text);
  }
}

function merged(spans: Span[], text: Buffer): Span[] {
  const continues = (at: number): boolean => ((text[at] ?? 0) & 0xc0) === 0x80;
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    // A part can begin or end inside a UTF-8 character.
    for (let step = 0; step < 3 && continues(span.start) && span.start > 0; step++) span.start--;
    for (let step = 0; step < 3 && continues(span.end); step++) span.end++;
    const last = result.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else result.push(span);
  }
  return result;
}
