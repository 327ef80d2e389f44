import { Refusal } from '../../../platform/contract/errors.ts';
import { mayBeRounded } from '../../../platform/contract/json.ts';
import { isMarked, refuseRounded } from '../../../platform/doors/rounded-numbers.ts';
import type { Sign } from '../../../platform/system/keys.ts';
import type { Steps } from '../../../platform/system/slices.ts';
import { stringifyInSteps } from '../../../platform/system/stringify-in-steps.ts';
import { linkLimits } from '../contract/limits.ts';

/** About what the heap spends on each, for the input and the arguments made from it. `{}` is two bytes of JSON. */
const VALUE_BYTES = 16;
const HOLDER_BYTES = 256;
const VALUES_A_STEP = 10_000;

/** What admitting a run needs to know of its input. */
export interface InputFacts {
  /** Equal inputs on one link have equal fingerprints. */
  fingerprint: string;
  characters: number;
  /** In memory. */
  bytes: number;
}

export function* readInput(input: unknown, linkId: string, sign: Sign): Steps<InputFacts> {
  const overhead = yield* measureInput(input);
  const json = (yield* stringifyInSteps(input, { canonical: true })).parts.join('');
  const fingerprint = sign('input', `${linkId} ${json}`).slice(0, 22);
  return { fingerprint, characters: json.length, bytes: json.length + overhead };
}

/** The memory that a guest's input takes beyond its JSON text. Refuses one that cannot be passed on as it was sent. */
export function* measureInput(input: unknown): Steps<number> {
  let [values, holders, hasRounded] = [0, 0, false];
  let level: unknown[][] = [[input]];
  for (let depth = 1; level.length > 0; depth++) {
    const next: unknown[][] = [];
    for (const members of level) {
      for (const value of members) {
        if (++values % VALUES_A_STEP === 0) yield;
        hasRounded ||= isRounded(value);
        if (typeof value !== 'object' || value === null) continue;
        if (depth > linkLimits.inputDepth) refuse(`is nested more than ${linkLimits.inputDepth} levels deep`);
        if (++holders > linkLimits.inputHolders) refuse(`has more than ${linkLimits.inputHolders} objects and lists`);
        next.push(Array.isArray(value) ? value : Object.values(value));
      }
    }
    level = next;
  }
  if (hasRounded) refuseRounded(input, isRounded);
  return values * VALUE_BYTES + holders * HOLDER_BYTES;
}

/** A page or a client may have rounded it already. */
function isRounded(value: unknown): boolean {
  return isMarked(value) || mayBeRounded(value);
}

function refuse(fault: string): never {
  throw new Refusal('invalid_input', `The input ${fault}.`);
}
