import { isJsonObject, type Json, type JsonSchema } from '../../../platform/contract/json.ts';
import { itemsOf, objectOf, requiredOf, typesOf, valuesOf } from '../../../platform/contract/schema/index.ts';

/** In a pointer: any item of a list, or any value of a map. */
export const ANY = '*';

/** What one variant of an input holds. */
export interface Members {
  /** Properties by name, or a tuple's items by index. */
  named: Map<string, Json>;
  /** The schema of all others. Absent if there can be none. */
  rest?: Json;
}

export function containerOf(variant: JsonSchema): 'object' | 'array' | undefined {
  const [type] = typesOf(variant);
  return !valuesOf(variant) && (type === 'object' || type === 'array') ? type : undefined;
}

export function membersOf(variant: JsonSchema): Members {
  const container = containerOf(variant);
  if (!container) return { named: new Map() };
  if (container === 'array') {
    const { leading, rest } = itemsOf(variant);
    const isFull = rest === false || leading.length >= Number(variant.maxItems);
    return { named: new Map(Object.entries(leading)), rest: isFull ? undefined : rest };
  }
  const others = variant.additionalProperties ?? variant.unevaluatedProperties;
  const named = new Map([...Object.entries(objectOf(variant.properties))]);
  for (const [key, schemas] of conditionalProperties(variant)) {
    if (!named.has(key)) named.set(key, unionOf(schemas));
  }
  for (const key of requiredOf(variant)) {
    if (!named.has(key)) named.set(key, others || true);
  }
  const patterned = Object.values(objectOf(variant.patternProperties));
  // JSON Schema allows any other property unless told not to, but only an object that declares none means it.
  const implied = named.size === 0 && patterned.length === 0;
  const rest = [...patterned, others ?? implied].filter((schema) => schema !== false);
  return { named, rest: rest.length > 0 ? unionOf(rest) : undefined };
}

export function unionOf(schemas: Json[]): Json {
  return schemas.length === 1 ? (schemas[0] as Json) : { anyOf: schemas };
}

/** Equal for two variants that differ only in what they say about themselves. */
export function signatureOf({ title, description, default: _, examples, ...constraints }: JsonSchema): string {
  return JSON.stringify(constraints);
}

/** Properties that are declared only under a condition. They are offered always; the tool's schema has the last word. */
function conditionalProperties(variant: JsonSchema, found = new Map<string, Json[]>()): Map<string, Json[]> {
  const dependent = Object.values({ ...objectOf(variant.dependencies), ...objectOf(variant.dependentSchemas) });
  for (const branch of [variant.then, variant.else, ...dependent].filter(isJsonObject)) {
    for (const [key, schema] of Object.entries(objectOf(branch.properties))) {
      found.set(key, [...(found.get(key) ?? []), schema]);
    }
    conditionalProperties(branch, found);
  }
  return found;
}
