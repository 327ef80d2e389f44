import type { Steps } from './slices.ts';

/** About a millisecond of parsing. */
export const STEP_CHARACTERS = 64 * 1024;
/** Each level looks ahead by one step, so what lies deeper than this is parsed in one piece. */
const SPLIT_DEPTH = 32;

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
/** Square brackets have the codes of braces, but for this bit. */
const [BRACE_BIT, OPEN, CLOSE] = [0x20, 0x7b, 0x7d];

export interface ParseOptions {
  /** Parses each piece, which is JSON by itself. */
  parse?(piece: string): unknown;
  /** Is told how many members an object has so far, each time that a large one grows. It may throw. */
  onMembers?(count: number): void;
  step?: number;
}

/**
 * `JSON.parse` for text too long to parse at once. It only finds where members end, and leaves each stretch of them to
 * the native parser. Throws a `SyntaxError` for what is not JSON.
 */
export function* parseInSteps(
  text: string,
  { parse = JSON.parse, onMembers, step = STEP_CHARACTERS }: ParseOptions = {},
): Steps<unknown> {
  if (text.length <= step) return parse(text);
  let at = 0;

  function fail(): never {
    throw new SyntaxError(`The JSON is not valid near position ${at}`);
  }

  function peek(): string | undefined {
    const space = /[ \t\n\r]*/y;
    space.lastIndex = at;
    at += space.exec(text)?.[0].length ?? 0;
    return text[at];
  }

  function* readValue(depth: number): Steps<unknown> {
    const first = peek();
    if (first === '"') return yield* readString();
    if ((first === '[' || first === '{') && depth < SPLIT_DEPTH) return yield* readHolder(first, depth);
    const start = at;
    at = depth === 0 ? text.length : endOfMembers(text, at, text.length, true);
    return at === -1 ? fail() : parse(text.slice(start, at));
  }

  function* readString(): Steps<string> {
    let value = '';
    for (at++; at < text.length; yield) {
      const piece = withWholeEscapes(text.slice(at, at + step));
      const end = closingQuote(piece, 0);
      if (piece === '') break;
      value += JSON.parse(`"${end === -1 ? piece : piece.slice(0, end)}"`);
      at += end === -1 ? piece.length : end + 1;
      if (end !== -1) return value;
    }
    return fail();
  }

  function* readMember(open: string, depth: number): Steps<object> {
    if (open === '[') return [yield* readValue(depth)];
    const key = peek() === '"' ? yield* readString() : fail();
    if (peek() !== ':') fail();
    // The parser may refuse some names.
    parse(`{${JSON.stringify(key)}:0}`);
    at++;
    return { [key]: yield* readValue(depth) };
  }

  function* readHolder(open: string, depth: number): Steps<object> {
    const close = open === '[' ? ']' : '}';
    const holder = open === '[' ? [] : {};
    let members = 0;
    at++;
    if (peek() !== close) {
      for (; ; at++) {
        yield;
        peek();
        const start = at;
        const end = endOfMembers(text, start, Math.min(start + step, text.length), false);
        if (end === start) fail();
        if (end !== -1) at = end;
        const some = end === -1 ? yield* readMember(open, depth + 1) : parse(open + text.slice(start, end) + close);
        members += addAll(holder, some as object);
        if (open === '{') onMembers?.(members);
        if (peek() !== ',') break;
      }
    }
    return text[at++] === close ? holder : fail();
  }

  const value = yield* readValue(0);
  return peek() === undefined ? value : fail();
}

/** The place of the holder's closing bracket, or else of its last comma before `limit`, or else -1. */
function endOfMembers(text: string, start: number, limit: number, onlyOne: boolean): number {
  const stretch = text.slice(start, limit);
  let [depth, end] = [0, -1];
  for (let at = 0; at < stretch.length; at++) {
    const code = stretch.charCodeAt(at);
    if (code === QUOTE) {
      at = closingQuote(stretch, at + 1);
      if (at === -1) break;
    } else if ((code | BRACE_BIT) === OPEN) depth++;
    else if ((code | BRACE_BIT) === CLOSE && depth-- === 0) return start + at;
    else if (code === COMMA && depth === 0) {
      end = start + at;
      if (onlyOne) break;
    }
  }
  return end;
}

function closingQuote(text: string, from: number): number {
  let quote = text.indexOf('"', from);
  while (quote !== -1 && isEscaped(text, quote)) quote = text.indexOf('"', quote + 1);
  return quote;
}

function isEscaped(text: string, index: number): boolean {
  let backslashes = 0;
  while (text.charCodeAt(index - backslashes - 1) === BACKSLASH) backslashes++;
  return backslashes % 2 === 1;
}

/** A part of a string's text, without an escape that the part's end has cut short. */
function withWholeEscapes(piece: string): string {
  const cut = /\\(u[\da-f]{0,3})?$/i.exec(piece.slice(-5))?.[0].length ?? 0;
  return cut > 0 && !isEscaped(piece, piece.length - cut) ? piece.slice(0, -cut) : piece;
}

function addAll(holder: object, some: object): number {
  if (Array.isArray(holder)) return holder.push(...(some as unknown[]));
  const members = Object.entries(some);
  // Assigning would take `__proto__` for the prototype.
  for (const [key, value] of members) {
    Object.defineProperty(holder, key, { value, writable: true, enumerable: true, configurable: true });
  }
  return members.length;
}
