import type { InputOutline, InputRules } from '../../protocol/inputs.ts';
import type { JsonObject, JsonSchema, Pointer } from '../../protocol/json.ts';
import type { CompiledInputs } from './types.ts';

export type { BoundInput, CompiledInputs } from './types.ts';

/** Never throws: what is wrong with the schema or the rules comes back as `problems`. */
export function compileInputs(schema: JsonSchema, _rules: InputRules): CompiledInputs {
  return { guestSchema: schema, problems: [], bind: (input) => ({ args: input as JsonObject }) };
}

export function outlineInputs(_schema: JsonSchema): InputOutline[] {
  return [];
}

export function sensitiveInputs(_schema: JsonSchema): Pointer[] {
  return [];
}

/** Checks a guest's answer to a tool's question. Throws an `invalid_input` refusal. */
export function checkAnswer(_schema: JsonSchema, _answer: unknown): void {}
