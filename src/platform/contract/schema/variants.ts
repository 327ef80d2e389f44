import type { Json, JsonSchema } from '../json.ts';
import { listOf, typesOf, valuesOf } from './keywords.ts';
import { merge } from './merge.ts';
import { isImpossible, resolve } from './resolve.ts';

/** Unions that refer to each other can multiply without end. Past this many steps, the rest is left out. */
const MAX_STEPS = 5000;

/**
 * The shapes that a value may take: `anyOf`, `oneOf` and several types, flattened. Each is resolved, and carries the
 * constraints written beside the union but not its title, description or default. Anything else is its own variant.
 */
export function variantsOf(schema: Json | undefined, root: JsonSchema): JsonSchema[] {
  let steps = 0;
  function expand(current: JsonSchema, within: Json[]): JsonSchema[] {
    if (isImpossible(current) || ++steps > MAX_STEPS) return [];
    const keyword = ['oneOf', 'anyOf'].find((name) => Array.isArray(current[name]));
    const types = typesOf(current);
    if (!keyword && (types.length < 2 || valuesOf(current))) return [current];
    const { title, description, default: _, [keyword ?? 'type']: branches, ...shared } = current;
    if (!keyword) return types.map((type) => ({ ...shared, type }));
    if (within.includes(branches as Json)) return [];
    return listOf(branches).flatMap((branch) =>
      expand(merge(shared, resolve(branch, root)), [...within, branches as Json]),
    );
  }
  return expand(resolve(schema, root), []);
}

/** Whether a variant allows `null` and nothing else. */
export function isNull(variant: JsonSchema): boolean {
  return typesOf(variant).join() === 'null';
}
