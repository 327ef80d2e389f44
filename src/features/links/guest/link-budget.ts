/** Bytes in memory on each link's behalf. */
export class LinkBudget {
  readonly #used = new Map<string, number>();

  /** Returns the way to give the bytes back, or nothing if they would pass the limit. */
  take(linkId: string, bytes: number, limit: number): (() => void) | undefined {
    if ((this.#used.get(linkId) ?? 0) + bytes > limit) return undefined;
    this.#add(linkId, bytes);
    return () => this.#add(linkId, -bytes);
  }

  #add(linkId: string, bytes: number): void {
    const total = (this.#used.get(linkId) ?? 0) + bytes;
    if (total > 0) this.#used.set(linkId, total);
    else this.#used.delete(linkId);
  }
}
