import { getEventListeners } from 'node:events';

const MOST_KEPT = 256;
/** A signal remembers each one that `AbortSignal.any` has made from it. */
const MOST_USES = 100;

const spare: { controller: AbortController; uses: number }[] = [];

/**
 * An `AbortController` for one piece of frequent work. Node makes each signal slowly, and keeps it until a full garbage
 * collection, so one that was neither aborted nor is still listened to serves the next piece.
 */
export class LentSignal {
  readonly #lent = spare.pop() ?? { controller: new AbortController(), uses: 0 };
  readonly signal = this.#lent.controller.signal;
  #isGivenBack = false;

  /** It does nothing once the signal has been given back. */
  abort(): void {
    if (!this.#isGivenBack) this.#lent.controller.abort();
  }

  /** Call it when nothing will read the signal again. */
  giveBack(): void {
    const isClean = !this.#isGivenBack && !this.signal.aborted && getEventListeners(this.signal, 'abort').length === 0;
    if (isClean && ++this.#lent.uses < MOST_USES && spare.length < MOST_KEPT) spare.push(this.#lent);
    this.#isGivenBack = true;
  }
}
