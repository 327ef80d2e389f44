import { isJsonObject, type Json, type JsonSchema } from '../../../platform/contract/json.ts';
import { isMultipleOf } from '../../../platform/contract/schema/index.ts';

function sizeOf(value: Json, suffix: string): number | undefined {
  if (suffix === 'Length') return typeof value === 'string' ? [...value].length : undefined;
  if (suffix === 'Items') return Array.isArray(value) ? value.length : undefined;
  if (suffix === 'Properties') return isJsonObject(value) ? Object.keys(value).length : undefined;
  return typeof value === 'number' ? value : undefined;
}

/** The first keyword that bounds the value's size or sets its step, and is not met. */
export function brokenBound(schema: JsonSchema, value: Json): string | undefined {
  return Object.keys(schema).find((keyword) => {
    const [, exclusive, side, suffix] = /^(exclusive)?(min|max)(imum|Length|Items|Properties)$/i.exec(keyword) ?? [];
    const limit = schema[keyword];
    if (keyword === 'multipleOf') return typeof value === 'number' && !isMultipleOf(value, Number(limit));
    const size = suffix ? sizeOf(value, suffix) : undefined;
    if (size === undefined || typeof limit !== 'number') return false;
    return size === limit ? Boolean(exclusive) : size < limit === (side?.toLowerCase() === 'min');
  });
}
