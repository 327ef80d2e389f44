import { setTimeout as sleep } from 'node:timers/promises';
import type { ReachProblem, ReachStatus } from '../../platform/address/contract/reach.ts';
import { causeOf, problem, Unreachable } from './problems.ts';

export interface Reachability {
  state: ReachStatus['state'];
  origin?: string;
  problem?: ReachProblem;
}

/** Opens a way in and holds it. It ends only by throwing, and by then has cleaned up after itself. */
export type Attempt = (signal: AbortSignal, report: (reachability: Reachability) => void) => Promise<never>;

/** An attempt that was reachable for this long starts the backoff afresh. */
const STEADY_MILLISECONDS = 30_000;

/** Repeats an attempt, with backoff, for as long as it is wanted. Two attempts never overlap. */
export class Reconnector {
  reachability: Reachability = { state: 'idle' };
  #wanted: AbortController | undefined;
  #pause: AbortController | undefined;
  #work = Promise.resolve();
  #stopped = false;

  constructor(
    private readonly attempt: Attempt,
    private readonly backoffSeconds: number[],
    private readonly onChange: () => void,
  ) {}

  setWanted(wanted: boolean): void {
    if (this.#stopped || wanted === Boolean(this.#wanted)) return;
    this.#wanted?.abort();
    this.retryNow();
    this.#wanted = wanted ? new AbortController() : undefined;
    const signal = this.#wanted?.signal;
    if (signal) this.#work = this.#work.then(() => this.#keep(signal));
    this.#show({ state: wanted ? 'opening' : 'idle' });
  }

  /** Cuts short the wait between attempts. */
  retryNow(): void {
    this.#pause?.abort();
  }

  /** For good: it cannot be wanted again. */
  stop(): Promise<void> {
    this.setWanted(false);
    this.#stopped = true;
    return this.#work;
  }

  async #keep(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted; failures++) {
      let reachableSince = Number.POSITIVE_INFINITY;
      const error = await this.attempt(signal, (reachability) => {
        if (reachability.state === 'reachable') reachableSince = Math.min(reachableSince, Date.now());
        if (!signal.aborted) this.#show(reachability);
      }).catch((thrown: unknown) => thrown);
      if (signal.aborted) return;

      if (Date.now() - reachableSince > STEADY_MILLISECONDS) failures = 0;
      const seconds = this.backoffSeconds[Math.min(failures, this.backoffSeconds.length - 1)] ?? 0;
      // Spread out, so that the hosts of a restarted relay do not all return at once.
      const wait = Math.round(seconds * 1000 * (1 + Math.random() / 2));
      const cause = error instanceof Unreachable ? error.problem : problem('failed', causeOf(error));
      this.#pause = new AbortController();
      const paused = sleep(wait, undefined, { signal: this.#pause.signal }).catch(() => {});
      this.#show({ state: 'unreachable', problem: { ...cause, retryAt: Date.now() + wait } });
      await paused;
      if (!signal.aborted) this.#show({ state: 'opening', problem: cause });
    }
  }

  #show(reachability: Reachability): void {
    this.reachability = reachability;
    this.onChange();
  }
}
