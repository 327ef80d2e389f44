import { isJsonObject, type Json, type JsonSchema } from '../../../platform/contract/json.ts';
import { mapSubschemas, standAlone } from './subschemas.ts';

/** In subschemas. Ajv takes about half a millisecond for each, and nests the code of each property inside the last. */
export const partSizes = { whole: 150, part: 12 };

/**
 * A wide schema as small ones that refer to each other by name, with the same meaning. Each comes after its own parts,
 * and the whole is last. A schema that is small enough gives nothing.
 */
export function partsOf(given: JsonSchema, sizes = partSizes): [string, JsonSchema][] | undefined {
  if (sizeOf(given) <= sizes.whole) return undefined;
  const parts: [string, JsonSchema][] = [];
  const setApart = (schema: JsonSchema, name = `part${parts.length}`): JsonSchema => {
    parts.push([name, schema]);
    return { $ref: name };
  };

  function split(source: JsonSchema): JsonSchema {
    const schema = mapSubschemas(source, (inner) => {
      const done = split(inner);
      return sizeOf(done) > sizes.part ? setApart(done) : done;
    });
    if (typeof schema.$ref === 'string') schema.$ref = schema.$ref.replace('#/$defs/', '');
    const { properties, allOf = [] } = schema;
    if (!isJsonObject(properties) || !Array.isArray(allOf) || sizeOf({ properties }) <= sizes.part) return schema;
    const groups: [string, Json][][] = [];
    let size = sizes.part;
    for (const [name, inner] of Object.entries(properties)) {
      if (size >= sizes.part) {
        groups.push([]);
        size = 0;
      }
      groups.at(-1)?.push([name, inner]);
      size += sizeOf(inner);
    }
    return {
      ...schema,
      // The names stay, for `additionalProperties`.
      properties: Object.fromEntries(Object.keys(properties).map((name) => [name, true])),
      allOf: [...allOf, ...groups.map((group) => setApart({ properties: Object.fromEntries(group) }))],
    };
  }

  const { $defs = {}, ...root } = standAlone(given, given);
  for (const [name, definition] of Object.entries($defs as Record<string, JsonSchema>))
    setApart(split(definition), name);
  setApart(split(root), 'whole');
  return parts;
}

function sizeOf(schema: Json): number {
  let size = 1;
  if (isJsonObject(schema))
    mapSubschemas(schema, (inner) => {
      size += sizeOf(inner);
      return inner;
    });
  return size;
}
