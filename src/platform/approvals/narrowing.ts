import { Refusal } from '../contract/errors.ts';
import type { Json, JsonObject } from '../contract/json.ts';
import { canonicalJson } from '../system/keys.ts';

/** The action with the owner's changes, each of which must allow no more than was asked. */
export function narrowed(action: JsonObject, narrowable: string[], changes: JsonObject): JsonObject {
  for (const [name, value] of Object.entries(changes)) {
    if (!narrowable.includes(name)) throw new Refusal('invalid_request', `"${name}" cannot be changed here.`);
    if (!isWithin(value, action[name])) {
      throw new Refusal('invalid_request', `"${name}" can only be narrowed from ${canonicalJson(action[name])}.`);
    }
  }
  return { ...action, ...changes };
}

function isWithin(given: Json, asked: Json | undefined): boolean {
  if (typeof asked === 'number') return Number.isInteger(given) && (given as number) >= 1 && (given as number) <= asked;
  if (typeof asked === 'boolean') return given === false || given === asked;
  if (!Array.isArray(asked) || !Array.isArray(given)) return false;
  const allowed = new Set(asked.map((item) => canonicalJson(item)));
  return given.length > 0 && given.every((item) => allowed.has(canonicalJson(item)));
}
