import { isJsonObject, type Json, type JsonSchema, pointerKeys } from '../json.ts';
import { listOf, memberOf, objectOf, sameJson } from './keywords.ts';
import { merge } from './merge.ts';

/** What a `$ref` within the document points at, by pointer, `$anchor` or `$id`. Nothing is ever fetched. */
export function lookUpRef(ref: string, root: JsonSchema): Json | undefined {
  if (ref !== '#' && !ref.startsWith('#/')) {
    const named = [root, ...Object.values({ ...objectOf(root.definitions), ...objectOf(root.$defs) })];
    return named.map(objectOf).find(({ $id, $anchor }) => $id === ref || ($anchor && `#${$anchor}` === ref));
  }
  try {
    return pointerKeys(decodeURIComponent(ref)).reduce<Json | undefined>(memberOf, root);
  } catch {
    return undefined;
  }
}

/**
 * Follows `$ref` and merges `allOf`, at this level only, so that a recursive schema unfolds as far as it is asked to.
 * `true` and a `$ref` to nowhere give `{}`; `false` gives a schema that `isImpossible`.
 */
export function resolve(schema: Json | undefined, root: JsonSchema, followed = new Set<string>()): JsonSchema {
  if (!isJsonObject(schema)) return schema === false ? { not: {} } : {};
  if (schema.$ref === undefined && schema.allOf === undefined) return schema;
  const { $ref, allOf, ...own } = schema;
  const parts = [...listOf(allOf)];
  if (typeof $ref === 'string' && !followed.has($ref)) {
    followed.add($ref);
    parts.unshift(lookUpRef($ref, root) ?? true);
  }
  return [...parts.map((part) => resolve(part, root, followed)), own].reduce(merge);
}

/** Whether a resolved schema plainly allows no value. */
export function isImpossible(schema: JsonSchema): boolean {
  return schema.not === true || sameJson(schema.not, {}) || sameJson(schema.type, []) || sameJson(schema.enum, []);
}
