import { isJsonObject, type Json, type JsonObject, type JsonSchema } from '../../../platform/contract/json.ts';
import {
  itemsOf,
  listOf,
  memberOf,
  merge,
  objectOf,
  requiredOf,
  resolve,
  sameJson,
  typeOfValue,
  typesOf,
  valuesOf,
  variantsOf,
} from '../../../platform/contract/schema/index.ts';
import { brokenBound } from './bounds.ts';
import { hasProperties } from './shapes.ts';

/**
 * Enough validation to pick a variant or a branch. Patterns and formats are the server's to check.
 * `closed` also refuses properties that the form would have no control for.
 */
export function matches(schema: Json, value: Json, root: JsonSchema, closed = false, depth = 0): boolean {
  const fits = (inner: Json, part: Json): boolean => depth > 16 || matches(inner, part, root, closed, depth + 1);
  return variantsOf(schema, root).some((variant) => {
    const { leading, rest } = itemsOf(variant);
    const isType = (type: string): boolean =>
      type === 'integer' ? Number.isInteger(value) : type === typeOfValue(value);
    if (variant.type && !typesOf(variant).some(isType)) return false;
    if (valuesOf(variant)?.some((allowed) => sameJson(allowed, value)) === false) return false;
    if (brokenBound(variant, value) || (variant.not && fits(variant.not, value))) return false;
    if (Array.isArray(value))
      return (
        value.every((item, index) => fits(leading[index] ?? rest, item)) &&
        !(variant.uniqueItems && new Set(value).size < value.length) &&
        (!variant.contains || value.some((item) => fits(variant.contains as Json, item)))
      );
    const others = variant.patternProperties
      ? true
      : (variant.additionalProperties ?? !(closed && hasProperties(variant)));
    return (
      !isJsonObject(value) ||
      (requiredOf(variant).every((key) => Object.hasOwn(value, key)) &&
        Object.entries(value).every(([key, member]) => fits(memberOf(variant.properties, key) ?? others, member)))
    );
  });
}

export function isConditional(schema: JsonSchema): boolean {
  return Boolean(schema.if ?? schema.dependencies ?? schema.dependentSchemas ?? schema.dependentRequired);
}

/** An object's schema, joined with the branches of `if` and the dependencies that `value` brings into force. */
export function applyConditions(schema: JsonSchema, value: JsonObject, root: JsonSchema, depth = 0): JsonSchema {
  const branches = [schema, ...listOf(schema.allOf).map(objectOf)].flatMap((rule): (Json | undefined)[] => {
    if (rule.if === undefined) return [];
    // The page cannot decide these, so it offers the inputs of both branches and requires none.
    if (/"(pattern|format)":"/.test(JSON.stringify(resolve(rule.if, root))))
      return [rule.then, rule.else].map((branch) => ({
        properties: Object.fromEntries(
          Object.entries(objectOf(resolve(branch, root).properties)).filter(
            ([key]) => !memberOf(schema.properties, key),
          ),
        ),
      }));
    return [matches(rule.if, value, root) ? rule.then : rule.else];
  });
  for (const dependencies of [schema.dependencies, schema.dependentSchemas, schema.dependentRequired])
    for (const [key, needs] of Object.entries(objectOf(dependencies)))
      if (Object.hasOwn(value, key)) branches.push(Array.isArray(needs) ? { required: needs } : needs);
  return branches
    .filter(() => depth < 8)
    .map((branch) => applyConditions(resolve(branch, root), value, root, depth + 1))
    .reduce(merge, schema);
}
