import { pastDumpLine } from './dumps.ts';
import { addEdges, addFringe, characterAt, type Edges, edgesOf } from './edges.ts';
import { encodedForms, quotedForms, reversed } from './forms.ts';
import { GRAM, type Needle, Needles } from './needles.ts';
import { piecesOf } from './pieces.ts';
import { Skeleton, skeletonOf, undecodedSkeletonOf } from './skeleton.ts';
import { isSpecific, looksRandom } from './specific.ts';

export interface Target {
  value: string;
  marker: string;
  /**
   * Also finds its lines, members and cut-off parts. Whoever can have text echoed could then guess
   * the value bit by bit, so this is only for readers who may use the value anyway.
   */
  inParts?: boolean;
  /** The text comes from a program that holds the value, so even a short or common one is masked, as a word. */
  held?: boolean;
}

export interface Span {
  start: number;
  end: number;
  marker: string;
}

interface Form extends Needle {
  marker: string;
  hasFringe?: boolean;
  edges?: Edges;
}

/** The shortest part that is masked: of a random word, and of any value. */
const RANDOM_PART = 12;
const ANY_PART = 48;

/** Says where in a text the secrets are. */
export class Finder {
  readonly exactForms: Form[] = [];
  readonly skeletonForms: Form[] = [];
  /** No match needs more of a form than this. */
  reach = GRAM;
  readonly #exact = new Needles<Form>();
  readonly #skeletal = new Needles<Form>();
  readonly #words: Form[] = [];
  readonly #skeleton = new Skeleton();

  constructor(targets: Target[]) {
    for (const { value, marker, inParts = false, held } of targets) {
      if (isSpecific(value)) {
        this.#addText(value, marker, inParts);
        this.#addEncoded(value, marker, inParts);
      } else if (held && value.trim()) {
        for (const form of quotedForms(value.trim())) this.#addWord(form, marker);
        this.#addEncoded(value, marker, false);
      }
      if (!inParts) continue;
      // Hermes shortens a token of a known shape to this before we see it.
      if (value.length >= 18 && isSpecific(value)) {
        const bytes = Buffer.from(`${value.slice(0, 6)}...${value.slice(-4)}`);
        this.#add(this.#exact, this.exactForms, { bytes, marker, least: bytes.length });
      }
      const pieces = piecesOf(value, held);
      for (const piece of pieces) {
        if (Buffer.byteLength(piece) < GRAM) this.#addWord(piece, marker);
        else this.#addText(piece, marker, true);
        // The encoded forms of the whole already find the longer ones.
        if (piece.length < ANY_PART) this.#addEncoded(piece, marker, true);
      }
    }
  }

  get isEmpty(): boolean {
    return this.exactForms.length === 0;
  }

  /** In order, and merged where they overlap. */
  find(text: Buffer): Span[] {
    const spans: Span[] = [];
    for (const { start, end, needle } of this.#exact.find(text)) spans.push({ start, end, marker: needle.marker });
    const skeleton = this.#skeleton.read(text);
    for (const { start, end, needle } of this.#skeletal.find(skeleton.bytes.subarray(0, skeleton.length))) {
      const span = { start: skeleton.startOf(start), end: skeleton.endOf(end - 1), marker: needle.marker };
      if (needle.hasFringe) addFringe(span, text);
      if (needle.edges) addEdges(span, text, needle.edges);
      spans.push({ ...span, end: pastDumpLine(text, span.end) });
    }
    for (const word of this.#words) for (const span of wordsIn(text, word)) spans.push(span);
    return merged(spans, text);
  }

  #addText(value: string, marker: string, inParts: boolean): void {
    const isRandom = !/[^\w+/=-]/.test(value) && looksRandom(value);
    const leastOf = ({ length }: Uint8Array): number => {
      if (!inParts) return length;
      return Math.min(length, isRandom ? RANDOM_PART : Math.max(16, Math.min(ANY_PART, Math.ceil(length * 0.7))));
    };
    for (const bytes of [...new Set([...quotedForms(value), reversed(value)])].map((form) => Buffer.from(form))) {
      this.#add(this.#exact, this.exactForms, { bytes, marker, least: leastOf(bytes) });
    }
    const plain = Buffer.from(value);
    // Without its punctuation, `my_database` would be found in a sentence.
    if (!isSpecific(value.replace(/[^\p{L}\p{N}]/gu, ''))) return;
    const wide = Buffer.from(value, 'utf16le');
    const skeletons = [...[plain, wide, Buffer.from(wide).swap16()].map(skeletonOf), undecodedSkeletonOf(plain)];
    const edges = edgesOf(value);
    for (const [index, bytes] of skeletons.entries()) {
      if (skeletons.findIndex((other) => Buffer.compare(other, bytes) === 0) < index) continue;
      this.#add(this.#skeletal, this.skeletonForms, { bytes, marker, edges, least: leastOf(bytes) });
    }
    const bytes = skeletonOf(Buffer.from(reversed(value)));
    this.#add(this.#skeletal, this.skeletonForms, { bytes, marker, least: leastOf(bytes) });
  }

  #addEncoded(value: string, marker: string, inParts: boolean): void {
    const part = looksRandom(value) && !/[^\w+/=-]/.test(value) ? RANDOM_PART : ANY_PART;
    for (const { text, growth, hasFringe } of encodedForms(value)) {
      const bytes = undecodedSkeletonOf(Buffer.from(text));
      const least = inParts ? Math.min(bytes.length, Math.ceil(part * growth)) : bytes.length;
      this.#add(this.#skeletal, this.skeletonForms, { bytes, marker, least, hasFringe });
    }
  }

  #addWord(value: string, marker: string): void {
    const bytes = Buffer.from(value);
    const form = { bytes, marker, least: bytes.length };
    this.#words.push(form);
    this.exactForms.push(form);
    this.reach = Math.max(this.reach, form.least);
  }

  #add(needles: Needles<Form>, forms: Form[], form: Form): void {
    if (form.bytes.length < GRAM) return;
    needles.add(form);
    forms.push(form);
    this.reach = Math.max(this.reach, form.least);
  }
}

function* wordsIn(text: Buffer, { bytes, marker }: Form): Generator<Span> {
  const joins = (at: number): boolean => /^[a-z\d]{2}$/i.test(characterAt(text, at - 1) + characterAt(text, at));
  for (let start = text.indexOf(bytes); start >= 0; start = text.indexOf(bytes, start + 1)) {
    if (!joins(start) && !joins(start + bytes.length)) yield { start, end: start + bytes.length, marker };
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
