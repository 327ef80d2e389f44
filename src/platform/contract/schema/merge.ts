import type { Json, JsonSchema } from '../json.ts';
import { listOf, memberOf, objectOf, sameJson, typesOf } from './keywords.ts';

/**
 * One schema that describes what both do. Nested schemas are joined by `allOf`, for a later `resolve`.
 * Where a keyword cannot be combined (`title`, `pattern`, `anyOf`), `outer` wins: describe with the result, but
 * validate with the original.
 */
export function merge(inner: JsonSchema, outer: JsonSchema): JsonSchema {
  if (inner.if !== undefined && outer.if !== undefined) {
    // A schema holds one condition, so the others wait in `allOf`.
    const isCondition = ([keyword]: [string, Json]): boolean => /^(if|then|else)$/.test(keyword);
    const entries = Object.entries(inner);
    const allOf = [...listOf(inner.allOf), Object.fromEntries(entries.filter(isCondition))];
    return merge({ ...Object.fromEntries(entries.filter((entry) => !isCondition(entry))), allOf }, outer);
  }
  return joinMembers(inner, outer, (a, b, keyword) => {
    if (/^(min|exclusiveMin)/.test(keyword)) return Math.max(Number(a), Number(b));
    if (/^(max|exclusiveMax)/.test(keyword)) return Math.min(Number(a), Number(b));
    switch (keyword) {
      case 'properties':
        return joinMembers(objectOf(a), objectOf(b), both);
      case 'items':
      case 'additionalProperties':
        return Array.isArray(a) || Array.isArray(b) ? b : both(a, b);
      case 'allOf':
      case 'required':
        return [...new Set([...listOf(a), ...listOf(b)])];
      case 'enum':
        return listOf(b).filter((value) => listOf(a).some((other) => sameJson(value, other)));
      case 'type':
        return commonTypes(typesOf(inner), typesOf(outer));
      default:
        return b;
    }
  });
}

function both(a: Json, b: Json): Json {
  return a === false || b === false ? false : { allOf: [a, b] };
}

function commonTypes(a: string[], b: string[]): Json {
  const allows = (types: string[], type: string): boolean =>
    types.includes(type) || (type === 'integer' && types.includes('number'));
  const common = [...new Set([...a, ...b])].filter((type) => allows(a, type) && allows(b, type));
  return common.length === 1 ? (common[0] as string) : common;
}

function joinMembers(a: JsonSchema, b: JsonSchema, join: (a: Json, b: Json, key: string) => Json): JsonSchema {
  return Object.fromEntries(
    Object.entries({ ...a, ...b }).map(([key, value]) => {
      const first = memberOf(a, key);
      return [key, first === undefined || first === value ? value : join(first, value, key)];
    }),
  );
}
