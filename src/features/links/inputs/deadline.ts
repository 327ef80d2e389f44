import { type Context, createContext, Script } from 'node:vm';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Json } from '../../../platform/contract/json.ts';
import { inputLimits } from '../contract/limits.ts';

/** Keywords with which a check can take longer than reading the input does. */
const costlyKeywords = /"(pattern|patternProperties|format|uniqueItems|\$ref)":/;
const { checkSeconds, restSeconds } = inputLimits;

export type Deadline = <T>(check: () => T) => T;

/**
 * Stops a check that runs too long, even inside a regular expression. The next ones are then refused for a while,
 * so that one link cannot take the service's time.
 */
export function deadlineFor(schema: Json): Deadline {
  if (!costlyKeywords.test(JSON.stringify(schema))) return (check) => check();
  let restsUntil = 0;
  return (check) => {
    const retryAfterSeconds = Math.ceil((restsUntil - performance.now()) / 1000);
    if (retryAfterSeconds > 0) {
      throw new Refusal('busy', 'An earlier input took too long to check. Try again shortly.', { retryAfterSeconds });
    }
    const start = process.cpuUsage();
    // A check that ran out of time on a busy or sleeping computer has not had its turn, and starts again.
    while (process.cpuUsage(start).user < (checkSeconds / 2) * 1e6) {
      try {
        return callWithin(checkSeconds, check);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      }
    }
    restsUntil = performance.now() + restSeconds * 1000;
    throw new Refusal('invalid_input', 'This input takes too long to check. Try a shorter or simpler one.');
  };
}

// `vm` is here for its timeout alone, the one way to interrupt synchronous code.
const caller = new Script('work()');
let scope: Context | undefined;

function callWithin<T>(seconds: number, work: () => T): T {
  scope ??= createContext({});
  scope.work = work;
  try {
    return caller.runInContext(scope, { timeout: seconds * 1000, displayErrors: false });
  } finally {
    scope.work = undefined;
  }
}
