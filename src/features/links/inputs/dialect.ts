import type { JsonSchema } from '../../../platform/contract/json.ts';
import { lookUpRef, textOf } from '../../../platform/contract/schema/index.ts';
import { mapSubschemas } from './subschemas.ts';

/** `id` is draft 4's `$id`. `$async` would make Ajv answer with a promise, which reads as "valid". */
const dropped = new Set(['$schema', '$async', 'id', 'nullable', '$recursiveAnchor']);
const renamed = new Map([
  ['$recursiveRef', '$ref'],
  ['$dynamicRef', '$ref'],
  ['$dynamicAnchor', '$anchor'],
]);

export interface Dialected {
  schema: JsonSchema;
  /** Before 2020-12, a tuple was written as a list in `items`. */
  dialect: '2019-09' | '2020-12';
}

/** Rewrites the draft 4 and OpenAPI spellings that generators still emit. Every `$ref` keeps its target. */
export function modernise(root: JsonSchema): Dialected {
  let isOlder = /draft-0|2019-09/.test(textOf(root.$schema) ?? '');

  function visit(given: JsonSchema): JsonSchema {
    const schema: JsonSchema = Object.fromEntries(
      Object.entries(mapSubschemas(given, visit))
        .filter(([keyword, value]) => !dropped.has(keyword) && (value !== null || /^(const|default)$/.test(keyword)))
        .map(([keyword, value]) => [renamed.get(keyword) ?? keyword, value]),
    );
    if (Array.isArray(schema.items)) isOlder = true;
    if (!Array.isArray(schema.required)) delete schema.required;
    if (given.nullable === true && schema.type) schema.type = [...new Set([schema.type, 'null'].flat())];
    moveExclusiveBound(schema, 'exclusiveMinimum', 'minimum');
    moveExclusiveBound(schema, 'exclusiveMaximum', 'maximum');
    // What we cannot read may hold anything, so no value is let through.
    return typeof schema.$ref === 'string' && lookUpRef(schema.$ref, root) === undefined ? { not: {} } : schema;
  }

  const schema = visit(root);
  return { schema, dialect: isOlder ? '2019-09' : '2020-12' };
}

function moveExclusiveBound(schema: JsonSchema, exclusive: string, inclusive: string): void {
  if (typeof schema[exclusive] !== 'boolean') return;
  const bound = schema[inclusive];
  if (schema[exclusive] && bound !== undefined) schema[exclusive] = bound;
  else delete schema[exclusive];
}
