import type { InputProblem } from '../../protocol/inputs.ts';
import type { JsonObject, JsonSchema } from '../../protocol/json.ts';

/** A tool's schema under one link's rules. */
export interface CompiledInputs {
  /** Holds no fixed value, no withheld input and nothing that names the server. */
  guestSchema: JsonSchema;
  /** Any problem stops the link from being made or run. */
  problems: InputProblem[];
  /** Throws an `invalid_input` refusal with its fields. The input's depth is already bounded. */
  bind(input: unknown): BoundInput;
}

export interface BoundInput {
  /** What the tool receives: the guest's values and the fixed ones. */
  args: JsonObject;
}
