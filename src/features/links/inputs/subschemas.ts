import { isJsonObject, type Json, type JsonSchema } from '../../../platform/contract/json.ts';
import { lookUpRef } from '../../../platform/contract/schema/index.ts';

const holdsSchemas =
  /^(items|prefixItems|(additional|unevaluated)(Items|Properties)|contains|propertyNames|not|if|then|else|(all|any|one)Of)$/;
const holdsNamedSchemas = /^(properties|patternProperties|dependentSchemas|dependencies|\$defs|definitions)$/;

/** A copy with `change` applied to each schema directly within. Values, such as a `default`, are left alone. */
export function mapSubschemas(schema: JsonSchema, change: (subschema: JsonSchema) => Json): JsonSchema {
  const visit = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(visit);
    return isJsonObject(value) ? change(value) : value;
  };
  return mapValues(schema, (value, keyword) => {
    if (holdsSchemas.test(keyword)) return visit(value);
    return holdsNamedSchemas.test(keyword) && isJsonObject(value) ? mapValues(value, visit) : value;
  });
}

/** A part of `root` as a schema of its own, with just the definitions that it needs. */
export function standAlone(part: Json, root: JsonSchema): JsonSchema {
  const names = new Map<string, string>();
  const definitions: JsonSchema = {};

  function copy(given: Json | undefined): JsonSchema {
    if (!isJsonObject(given)) return given ? {} : { not: {} };
    const { $defs, definitions: _, $id, $anchor, $ref, ...rest } = given;
    const schema = mapSubschemas(rest, copy);
    if (typeof $ref !== 'string') return schema;
    if (!names.has($ref)) {
      const name = `d${names.size}`;
      names.set($ref, name);
      definitions[name] = copy(lookUpRef($ref, root));
    }
    return { ...schema, $ref: `#/$defs/${names.get($ref)}` };
  }

  const schema = copy(part);
  return names.size > 0 ? { ...schema, $defs: definitions } : schema;
}

export function pickKeywords(schema: JsonSchema, keywords: RegExp): JsonSchema {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => keywords.test(keyword)));
}

function mapValues(object: JsonSchema, change: (value: Json, key: string) => Json): JsonSchema {
  // A copy already has each key as its own, so that even `__proto__` is safe to assign.
  const copy = { ...object };
  for (const key of Object.keys(copy)) copy[key] = change(copy[key] as Json, key);
  return copy;
}
