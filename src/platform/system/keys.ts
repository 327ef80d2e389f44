import { createHash, createHmac, type KeyObject, randomBytes, timingSafeEqual } from 'node:crypto';
import stringify from 'safe-stable-stringify';

/** A random secret of 256 bits, safe to put in a URL. */
export function newKey(): string {
  return randomBytes(32).toString('base64url');
}

/** A random identifier. It is not meant to be kept secret. */
export function newId(): string {
  return randomBytes(12).toString('hex');
}

/** An HMAC of the text. `purpose` keeps a signature made for one use from passing as another. */
export function sign(key: KeyObject | string, purpose: string, text: string): string {
  return createHmac('sha256', key).update(`${purpose}\n${text}`).digest('base64url');
}

/** `sign` under one key. */
export type Sign = (purpose: string, text: string) => string;

/** Compares secrets in constant time. */
export function sameKey(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown, indent?: number): string {
  return stringify(value, null, indent) ?? 'null';
}

/** The SHA-256 of a value's JSON. The order of keys does not matter. */
export function hashOf(value: unknown): string {
  return createHash('sha256').update(canonicalJson(value)).digest('base64url');
}
