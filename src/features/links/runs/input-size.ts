import { Refusal } from '../../../platform/contract/errors.ts';
import { mayBeRounded } from '../../../platform/contract/json.ts';
import { isMarked, refuseRounded } from '../../../platform/doors/rounded-numbers.ts';
import { linkLimits } from '../contract/limits.ts';

/** About what the heap spends on each, for the input and the arguments made from it. `{}` is two bytes of JSON. */
const VALUE_BYTES = 16;
const HOLDER_BYTES = 256;

/** The memory that a guest's input takes beyond its JSON text. Refuses one that cannot be passed on as it was sent. */
export function measureInput(input: unknown): number {
  let [values, holders] = [0, 0];
  function visit(value: unknown, depth: number): void {
    values++;
    if (typeof value !== 'object' || value === null) return;
    if (depth > linkLimits.inputDepth) refuse(`is nested more than ${linkLimits.inputDepth} levels deep`);
    if (++holders > linkLimits.inputHolders) refuse(`has more than ${linkLimits.inputHolders} objects and lists`);
    for (const child of Object.values(value)) visit(child, depth + 1);
  }
  visit(input, 1);
  // A page or a client may have rounded it already.
  refuseRounded(input, (value) => isMarked(value) || mayBeRounded(value));
  return values * VALUE_BYTES + holders * HOLDER_BYTES;
}

function refuse(fault: string): never {
  throw new Refusal('invalid_input', `The input ${fault}.`);
}
