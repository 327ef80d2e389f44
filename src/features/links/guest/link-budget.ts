import { BusyMap } from '../../../platform/system/busy-map.ts';

/** What is taken on each link's behalf, such as bytes of memory. */
export class LinkBudget {
  readonly #used = new BusyMap<string, number>();

  /** Returns the way to give the amount back, or nothing if it would pass the limit. */
  take(linkId: string, amount: number, limit: number): (() => void) | undefined {
    if ((this.#used.get(linkId) ?? 0) + amount > limit) return undefined;
    this.#add(linkId, amount);
    return () => this.#add(linkId, -amount);
  }

  #add(linkId: string, amount: number): void {
    const total = (this.#used.get(linkId) ?? 0) + amount;
    if (total > 0) this.#used.set(linkId, total);
    else this.#used.delete(linkId);
  }
}
