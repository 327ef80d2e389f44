import { isJsonObject, type Json, type JsonObject, type JsonSchema } from '../json.ts';

// A schema comes from outside, so each reader takes a malformed keyword for a missing one.

export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function objectOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function textOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

/** Never an inherited member, whatever the key. */
export function memberOf(holder: Json | undefined, key: string): Json | undefined {
  return typeof holder === 'object' && holder !== null && Object.hasOwn(holder, key)
    ? (holder as JsonObject)[key]
    : undefined;
}

export function requiredOf(schema: JsonSchema): string[] {
  return listOf(schema.required).filter((key) => typeof key === 'string');
}

/** The schemas of a list's leading items and of the rest, in either dialect. `rest` is `false` if there can be none. */
export function itemsOf(schema: JsonSchema): { leading: Json[]; rest: Json } {
  return Array.isArray(schema.items)
    ? { leading: schema.items, rest: schema.additionalItems ?? true }
    : { leading: listOf(schema.prefixItems), rest: schema.items ?? true };
}

/** The only values allowed, if the schema lists them. */
export function valuesOf(schema: JsonSchema): Json[] | undefined {
  if (schema.const !== undefined) return [schema.const];
  return Array.isArray(schema.enum) ? schema.enum : undefined;
}

export function typeOfValue(value: Json): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

/** The declared types, or the one that other keywords imply. Empty if nothing says. */
export function typesOf(schema: JsonSchema): string[] {
  if (schema.type) return [schema.type].flat().filter((type) => typeof type === 'string');
  const values = valuesOf(schema);
  if (values) return [...new Set(values.map(typeOfValue))];
  if (schema.properties || schema.additionalProperties || schema.patternProperties) return ['object'];
  if (schema.items || schema.prefixItems) return ['array'];
  if ((schema.pattern ?? schema.format ?? schema.minLength ?? schema.maxLength) !== undefined) return ['string'];
  return (schema.minimum ?? schema.maximum) === undefined ? [] : ['number'];
}

export function sameJson(a: Json | undefined, b: Json | undefined): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  const keys = Object.keys(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    keys.length === Object.keys(b).length &&
    keys.every((key) => sameJson(memberOf(a, key), memberOf(b, key)))
  );
}
