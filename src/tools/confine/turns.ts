/** Lets any number of calls share a process, or one have it alone. They go in the order in which they came. */
export class Turns {
  /** -1 while one has it alone. */
  #holders = 0;
  readonly #waiting = new Set<{ isAlone: boolean; start(): void }>();

  /** Whether a call that shares would go at once. */
  get isOpen(): boolean {
    return this.#holders >= 0 && this.#waiting.size === 0;
  }

  get isIdle(): boolean {
    return this.#holders === 0;
  }

  /** Returns nothing if the turn is now. `leave` must follow, unless the promise rejects. */
  enter(isAlone: boolean, signal?: AbortSignal): Promise<void> | undefined {
    if (this.#waiting.size === 0 && this.#take(isAlone)) return undefined;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const giveUp = (): void => {
        this.#waiting.delete(waiter);
        reject(signal?.reason);
        this.#admit();
      };
      const start = (): void => {
        signal?.removeEventListener('abort', giveUp);
        resolve();
      };
      const waiter = { isAlone, start };
      this.#waiting.add(waiter);
      signal?.addEventListener('abort', giveUp, { once: true });
    });
  }

  leave(): void {
    this.#holders = Math.max(this.#holders - 1, 0);
    this.#admit();
  }

  #take(isAlone: boolean): boolean {
    if (isAlone ? this.#holders !== 0 : this.#holders < 0) return false;
    this.#holders = isAlone ? -1 : this.#holders + 1;
    return true;
  }

  #admit(): void {
    for (const waiter of this.#waiting) {
      if (!this.#take(waiter.isAlone)) return;
      this.#waiting.delete(waiter);
      waiter.start();
    }
  }
}
