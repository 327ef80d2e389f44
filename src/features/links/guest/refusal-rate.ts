import { LRUCache } from 'lru-cache';
import { Refusal } from '../../../platform/contract/errors.ts';
import { linkLimits } from '../contract/limits.ts';

const { refusalsAtOnce, refusalsPerSecond } = linkLimits;

/** Limits the work that a link's holders, or all who have no link, can cause without spending a run. */
export class RefusalRate {
  /** When each sender's count will have fallen to nothing. */
  readonly #clearAt = new LRUCache<string, number>({ max: 1000 });

  count(sender: string, refusals: number): void {
    const from = Math.max(this.#clearAt.get(sender) ?? 0, performance.now());
    this.#clearAt.set(sender, from + (1000 * refusals) / refusalsPerSecond);
  }

  /** What to tell a sender that is past the rate. This refusal is not to be counted, so that waiting always helps. */
  objectionTo(sender: string): Refusal | undefined {
    const seconds = ((this.#clearAt.get(sender) ?? 0) - performance.now()) / 1000 - refusalsAtOnce / refusalsPerSecond;
    if (seconds <= 0) return undefined;
    const message = 'Too many requests have been refused. Try again shortly.';
    return new Refusal('rate_limited', message, { retryAfterSeconds: Math.ceil(seconds) });
  }
}
