import { type Edges, edgesOf } from './edges.ts';
import { envSecretsIn, isEnvFile } from './env-file.ts';
import { type Encoded, encodedForms, misreadForms, numberForms, quotedForms, reversed } from './forms.ts';
import { GRAM, type Needle } from './needles.ts';
import { piecesOf, powerShellPieces, unusualLines } from './pieces.ts';
import { privateLinesOf, privateNumbersIn } from './private-keys.ts';
import { isRevealingPart, shortenedForms, shortParts } from './shortened.ts';
import { skeletonOf, undecodedSkeletonOf } from './skeleton.ts';
import { isSpecific, looksRandom } from './specific.ts';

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

export interface Form extends Needle {
  /** What is searched for it: the text, its skeleton, the text under any quoting, or the text word by word. */
  search: 'exact' | 'skeleton' | 'quoted' | 'word';
  marker: string;
  hasFringe?: boolean;
  edges?: Edges;
  /** The value that it is a part of, where a program may have left out the middle. */
  whole?: Buffer;
  /** It does not count inside a longer word. */
  isWord?: boolean;
  /** It counts only as the value of this name. */
  name?: string;
  /** A stream need not hold back its start. */
  isUnawaited?: boolean;
}

/** The shortest part that is masked: of a random word, and of any value. */
const RANDOM_PART = 12;
const ANY_PART = 48;
/** Of a value up to this length, even a needle's worth of characters is a good share. */
const SHORT_VALUE = 64;
const LONG_LINE = 200;
const FEW_PIECES = 32;

/** All that is looked for to mask one value. Each form is worked out only as it is asked for. */
export function* formsOf(target: Target): Generator<Form> {
  const keyLines = target.inParts ? privateLinesOf(target.value) : [];
  if (target.onlyAfter !== undefined) yield* ofAssignment(target.onlyAfter, target.value, target.marker);
  else if (target.inParts && isEnvFile(target.value)) yield* ofEnvFile(target);
  else if (keyLines.length > 0) yield* ofKey(target, keyLines);
  else yield* ofValue(target);
  for (const number of privateNumbersIn(target.value)) {
    yield* ofForms(numberForms(number), target.marker, target.inParts ? GRAM : Infinity);
  }
}

function* ofValue({ value, marker, inParts = false, held }: Target): Generator<Form> {
  if (isSpecific(value)) {
    yield* ofText(value, marker, inParts);
    yield* ofEncoded(value, marker, inParts);
  } else if (held && value.trim()) {
    for (const form of quotedForms(value.trim())) yield asWord(form, marker);
    if (/[^a-z\d]/i.test(value.trim())) yield asQuoted(value.trim(), marker, true);
    yield* ofEncoded(value, marker, false);
  }
  if (!inParts) return;
  for (const piece of powerShellPieces(value)) yield asWord(piece, marker);
  const pieces = piecesOf(value, held);
  // A few characters of a PEM key or a long file give nothing away.
  for (const part of value.includes('-----BEGIN') || pieces.length > FEW_PIECES ? [] : [value, ...pieces]) {
    if (isSpecific(part) && !/\s|:\/\//.test(part)) yield* ofShortParts(part, marker);
  }
  for (const piece of pieces) {
    yield* ofText(piece, marker, true);
    // The encoded forms of the whole already find the longer ones.
    if (piece.length < ANY_PART) yield* ofEncoded(piece, marker, true);
  }
}

/** The rest of a key's text is its format and its public half, which certificates and other keys have too. */
function* ofKey({ value, marker }: Target, privateLines: string[]): Generator<Form> {
  for (const text of [value, value.trim(), ...privateLines.filter(isSpecific)]) yield* ofText(text, marker, false);
  yield* ofEncoded(value, marker, true);
}

/** Other files share its names and settings, so a run that crosses its lines is no sign of a secret. */
function* ofEnvFile({ value: file, marker, held }: Target): Generator<Form> {
  // Its lines are masked anyway.
  const bytes = Buffer.from(file.trim());
  yield { search: 'exact', bytes, marker, least: bytes.length, isWord: true, isUnawaited: true };
  yield* ofEncoded(file, marker, true);
  for (const line of unusualLines(file)) {
    if (line.length > LONG_LINE) yield* ofText(line, marker, true);
    else yield asWord(line, marker);
  }
  for (const { value, onlyAfter, isEveryday } of envSecretsIn(file)) {
    if (onlyAfter !== undefined && (isEveryday || !held)) yield* ofAssignment(onlyAfter, value, marker);
    else yield* ofValue({ value, marker, inParts: true, held: true });
  }
}

function* ofText(value: string, marker: string, inParts: boolean): Generator<Form> {
  const isRandom = !/[^\w+/=-]/.test(value) && looksRandom(value);
  const leastOf = ({ length }: Uint8Array): number => {
    if (!inParts) return length;
    return Math.min(length, isRandom ? RANDOM_PART : Math.max(16, Math.min(ANY_PART, Math.ceil(length * 0.7))));
  };
  const plain = Buffer.from(value);
  const asPart = inParts ? { whole: plain, accepts: isRandom ? isMoreThanLabel : undefined } : {};
  for (const bytes of [...new Set([...quotedForms(value), reversed(value)])].map((form) => Buffer.from(form))) {
    yield { search: 'exact', bytes, marker, least: leastOf(bytes), ...asPart };
  }
  // Without its punctuation, `my_database` would be found in a sentence.
  const hasSkeleton = isSpecific(value.replace(/[^\p{L}\p{N}]/gu, ''));
  // Quoting can change which of a value's own characters read as escapes.
  const hasEscapes = skeletonOf(plain).length !== undecodedSkeletonOf(plain).length;
  if (!hasSkeleton || (hasEscapes && value.length <= SHORT_VALUE)) yield asQuoted(value, marker);
  if (!hasSkeleton) return;
  const wide = Buffer.from(value, 'utf16le');
  const spellings = [plain, wide, Buffer.from(wide).swap16(), ...misreadForms(value).map((form) => Buffer.from(form))];
  const skeletons = [...spellings.map(skeletonOf), undecodedSkeletonOf(plain)];
  const edges = edgesOf(value);
  for (const [index, bytes] of skeletons.entries()) {
    if (skeletons.findIndex((other) => Buffer.compare(other, bytes) === 0) < index) continue;
    yield { search: 'skeleton', bytes, marker, edges, least: leastOf(bytes) };
  }
  const bytes = skeletonOf(Buffer.from(reversed(value)));
  yield { search: 'skeleton', bytes, marker, least: leastOf(bytes) };
}

/** What `cut`, a table or a test runner leaves of a password or a token. */
function* ofShortParts(value: string, marker: string): Generator<Form> {
  const whole = Buffer.from(value);
  for (const form of shortenedForms(value)) {
    const bytes = Buffer.from(form);
    yield { search: 'exact', bytes, marker, whole, least: bytes.length };
  }
  if (value.length > SHORT_VALUE) return;
  for (const part of shortParts(value)) yield asQuoted(part, marker, true);
  const accepts = (run: Uint8Array): boolean => isRevealingPart(Buffer.from(run).toString(), value);
  yield { search: 'exact', bytes: whole, marker, whole, accepts, least: GRAM };
}

function* ofEncoded(value: string, marker: string, inParts: boolean): Generator<Form> {
  const part = looksRandom(value) && !/[^\w+/=-]/.test(value) ? RANDOM_PART : ANY_PART;
  yield* ofForms(encodedForms(value), marker, inParts ? part : Infinity);
}

/** `part` is the fewest bytes of the value that make a match. */
function* ofForms(forms: Iterable<Encoded>, marker: string, part: number): Generator<Form> {
  for (const { text, growth, hasFringe } of forms) {
    const bytes = undecodedSkeletonOf(Buffer.from(text));
    const least = Math.min(bytes.length, Math.ceil(part * growth));
    yield { search: 'skeleton', bytes, marker, least, hasFringe };
  }
}

function* ofAssignment(name: string, value: string, marker: string): Generator<Form> {
  for (const bytes of quotedForms(value).map((form) => Buffer.from(form))) {
    yield { search: 'word', name, bytes, marker, least: bytes.length };
  }
}

function asWord(value: string, marker: string): Form {
  const bytes = Buffer.from(value);
  return { search: bytes.length < GRAM ? 'word' : 'exact', bytes, marker, least: bytes.length, isWord: true };
}

function asQuoted(value: string, marker: string, isWord = false): Form {
  const bytes = Buffer.from(value);
  return { search: 'quoted', bytes, marker, least: bytes.length, isWord };
}

/** A start such as `sk-ant-api03-` is every such key's. */
function isMoreThanLabel(run: Uint8Array): boolean {
  return !/^([a-z]+\d{0,2}[-_]){2,}$/.test(Buffer.from(run).toString());
}
