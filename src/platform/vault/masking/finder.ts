import { pastDumpLine } from './dumps.ts';
import { addBase64Ends, addEdges, type Edges, edgesOf } from './edges.ts';
import { envSecretsIn, isEnvFile } from './env-file.ts';
import { type Encoded, encodedForms, misreadForms, numberForms, quotedForms, reversed } from './forms.ts';
import { GRAM, type Needle, Needles } from './needles.ts';
import { piecesOf, powerShellPieces, unusualLines } from './pieces.ts';
import { privateLinesOf, privateNumbersIn } from './private-keys.ts';
import { QuotedValues } from './quoted.ts';
import { addOtherEnd, isRevealingPart, shortenedForms, shortParts } from './shortened.ts';
import { Skeleton, skeletonOf, undecodedSkeletonOf } from './skeleton.ts';
import { isSpecific, looksRandom } from './specific.ts';
import { assignmentsIn, LONGEST_SEPARATOR, standsAlone, wordsIn } from './words.ts';

/** A value to mask, and the marker that takes its place. */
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
  /** It is masked only as the value of this name. */
  onlyAfter?: string;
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
  /** The value that it is a part of, where a program may have left out the middle. */
  whole?: Buffer;
  /** It does not count inside a longer word. */
  isWord?: boolean;
}

/** The shortest part that is masked: of a random word, and of any value. */
const RANDOM_PART = 12;
const ANY_PART = 48;
/** Of a value up to this length, even a needle's worth of characters is a good share. */
const SHORT_VALUE = 64;
const LONG_LINE = 200;
const FEW_PIECES = 32;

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
  readonly #assignments: (Form & { name: string })[] = [];
  readonly #skeleton = new Skeleton();

  constructor(targets: Target[]) {
    for (const target of targets) {
      const keyLines = target.inParts ? privateLinesOf(target.value) : [];
      if (target.onlyAfter !== undefined) this.#addAssignment(target.onlyAfter, target.value, target.marker);
      else if (target.inParts && isEnvFile(target.value)) this.#addEnvFile(target);
      else if (keyLines.length > 0) this.#addKey(target, keyLines);
      else this.#addValue(target);
      for (const number of privateNumbersIn(target.value)) {
        this.#addForms(numberForms(number), target.marker, target.inParts ? GRAM : Infinity);
      }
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
      spans.push({ ...span, end: pastDumpLine(text, span.end) });
    }
    for (const { bytes, marker } of this.#words)
      for (const word of wordsIn(text, bytes)) spans.push({ ...word, marker });
    for (const { name, bytes, marker } of this.#assignments) {
      for (const value of assignmentsIn(text, name, bytes)) spans.push({ ...value, marker });
    }
    return merged(spans, text);
  }

  #addValue({ value, marker, inParts = false, held }: Target): void {
    if (isSpecific(value)) {
      this.#addText(value, marker, inParts);
      this.#addEncoded(value, marker, inParts);
    } else if (held && value.trim()) {
      for (const form of quotedForms(value.trim())) this.#addWord(form, marker);
      if (/[^a-z\d]/i.test(value.trim())) this.#addQuoted(value.trim(), marker, true);
      this.#addEncoded(value, marker, false);
    }
    if (!inParts) return;
    for (const piece of powerShellPieces(value)) this.#addWord(piece, marker);
    const pieces = piecesOf(value, held);
    // A few characters of a PEM key or a long file give nothing away.
    for (const part of value.includes('-----BEGIN') || pieces.length > FEW_PIECES ? [] : [value, ...pieces]) {
      if (isSpecific(part) && !/\s|:\/\//.test(part)) this.#addShortParts(part, marker);
    }
    for (const piece of pieces) {
      this.#addText(piece, marker, true);
      // The encoded forms of the whole already find the longer ones.
      if (piece.length < ANY_PART) this.#addEncoded(piece, marker, true);
    }
  }

  /** The rest of a key's text is its format and its public half, which certificates and other keys have too. */
  #addKey({ value, marker }: Target, privateLines: string[]): void {
    for (const text of [value, value.trim(), ...privateLines.filter(isSpecific)]) this.#addText(text, marker, false);
    this.#addEncoded(value, marker, true);
  }

  /** Other files share its names and settings, so a run that crosses its lines is no sign of a secret. */
  #addEnvFile({ value: file, marker, held }: Target): void {
    // A stream need not wait for the whole, since its lines are masked anyway.
    const bytes = Buffer.from(file.trim());
    if (bytes.length >= GRAM) this.#exact.add({ bytes, marker, least: bytes.length, isWord: true });
    this.#addEncoded(file, marker, true);
    for (const line of unusualLines(file)) {
      if (line.length > LONG_LINE) this.#addText(line, marker, true);
      else this.#addWord(line, marker);
    }
    for (const { value, onlyAfter, isEveryday } of envSecretsIn(file)) {
      if (onlyAfter !== undefined && (isEveryday || !held)) this.#addAssignment(onlyAfter, value, marker);
      else this.#addValue({ value, marker, inParts: true, held: true });
    }
  }

  #addText(value: string, marker: string, inParts: boolean): void {
    const isRandom = !/[^\w+/=-]/.test(value) && looksRandom(value);
    const leastOf = ({ length }: Uint8Array): number => {
      if (!inParts) return length;
      return Math.min(length, isRandom ? RANDOM_PART : Math.max(16, Math.min(ANY_PART, Math.ceil(length * 0.7))));
    };
    const plain = Buffer.from(value);
    const asPart = inParts ? { whole: plain, accepts: isRandom ? isMoreThanLabel : undefined } : {};
    for (const bytes of [...new Set([...quotedForms(value), reversed(value)])].map((form) => Buffer.from(form))) {
      this.#add(this.#exact, this.exactForms, { bytes, marker, least: leastOf(bytes), ...asPart });
    }
    // Without its punctuation, `my_database` would be found in a sentence.
    const hasSkeleton = isSpecific(value.replace(/[^\p{L}\p{N}]/gu, ''));
    // Quoting can change which of a value's own characters read as escapes.
    const hasEscapes = skeletonOf(plain).length !== undecodedSkeletonOf(plain).length;
    if (!hasSkeleton || (hasEscapes && value.length <= SHORT_VALUE)) this.#addQuoted(value, marker);
    if (!hasSkeleton) return;
    const wide = Buffer.from(value, 'utf16le');
    const spellings = [
      plain,
      wide,
      Buffer.from(wide).swap16(),
      ...misreadForms(value).map((form) => Buffer.from(form)),
    ];
    const skeletons = [...spellings.map(skeletonOf), undecodedSkeletonOf(plain)];
    const edges = edgesOf(value);
    for (const [index, bytes] of skeletons.entries()) {
      if (skeletons.findIndex((other) => Buffer.compare(other, bytes) === 0) < index) continue;
      this.#add(this.#skeletal, this.skeletonForms, { bytes, marker, edges, least: leastOf(bytes) });
    }
    const bytes = skeletonOf(Buffer.from(reversed(value)));
    this.#add(this.#skeletal, this.skeletonForms, { bytes, marker, least: leastOf(bytes) });
  }

  /** What `cut`, a table or a test runner leaves of a password or a token. */
  #addShortParts(value: string, marker: string): void {
    const whole = Buffer.from(value);
    for (const form of shortenedForms(value)) {
      const bytes = Buffer.from(form);
      this.#add(this.#exact, this.exactForms, { bytes, marker, whole, least: bytes.length });
    }
    if (value.length > SHORT_VALUE) return;
    for (const part of shortParts(value)) this.#addQuoted(part, marker, true);
    const accepts = (run: Uint8Array): boolean => isRevealingPart(Buffer.from(run).toString(), value);
    this.#add(this.#exact, this.exactForms, { bytes: whole, marker, whole, accepts, least: GRAM });
  }

  #addEncoded(value: string, marker: string, inParts: boolean): void {
    const part = looksRandom(value) && !/[^\w+/=-]/.test(value) ? RANDOM_PART : ANY_PART;
    this.#addForms(encodedForms(value), marker, inParts ? part : Infinity);
  }

  /** `part` is the fewest bytes of the value that make a match. */
  #addForms(forms: Encoded[], marker: string, part: number): void {
    for (const { text, growth, hasFringe } of forms) {
      const bytes = undecodedSkeletonOf(Buffer.from(text));
      const least = Math.min(bytes.length, Math.ceil(part * growth));
      this.#add(this.#skeletal, this.skeletonForms, { bytes, marker, least, hasFringe });
    }
  }

  #addWord(value: string, marker: string): void {
    const bytes = Buffer.from(value);
    const form = { bytes, marker, least: bytes.length, isWord: true };
    if (bytes.length < GRAM) this.#words.push(form);
    else this.#exact.add(form);
    this.#note(this.exactForms, form);
  }

  #addQuoted(value: string, marker: string, isWord = false): void {
    const bytes = Buffer.from(value);
    const form = { bytes, marker, least: bytes.length, isWord };
    this.#quoted.add(form);
    this.#note(this.exactForms, form);
  }

  #addAssignment(name: string, value: string, marker: string): void {
    for (const bytes of quotedForms(value).map((form) => Buffer.from(form))) {
      const form = { name, bytes, marker, least: bytes.length };
      this.#assignments.push(form);
      this.#note(this.exactForms, form);
      this.reach = Math.max(this.reach, name.length + LONGEST_SEPARATOR + bytes.length);
    }
  }

  #add(needles: Needles<Form>, forms: Form[], form: Form): void {
    if (form.bytes.length < GRAM) return;
    needles.add(form);
    this.#note(forms, form);
  }

  #note(forms: Form[], form: Form): void {
    forms.push(form);
    this.reach = Math.max(this.reach, form.least);
  }
}

/** A start such as `sk-ant-api03-` is every such key's. */
function isMoreThanLabel(run: Uint8Array): boolean {
  return !/^([a-z]+\d{0,2}[-_]){2,}$/.test(Buffer.from(run).toString());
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
