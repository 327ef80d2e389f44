export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** A JSON Schema from outside: any keyword may be missing or hold any value. */
export type JsonSchema = JsonObject;

/** A JSON Pointer into a tool's input, in which `*` stands for any list item. */
export type Pointer = string;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * Whether parsing may have changed this number, as it does a 64-bit id. A round one such as 1e18 was meant as it is,
 * and from 1e21 on a number is written with an exponent and promises no more digits.
 */
export function mayBeRounded(value: unknown): boolean {
  if (typeof value !== 'number') return false;
  const size = Math.abs(value);
  return size > Number.MAX_SAFE_INTEGER && size < 1e21 && Number(size.toPrecision(10)) !== size;
}

/** The JSON Pointer of a member or list item, with its key escaped. */
export function childPointer(parent: Pointer, key: string | number): Pointer {
  return `${parent}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

/** The keys of a JSON Pointer, unescaped and outermost first. */
export function pointerKeys(pointer: Pointer): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}
