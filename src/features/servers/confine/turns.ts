export interface TurnRequest {
  /** The link whose run it is, or any other name for whoever calls. */
  holder: string;
  isAlone: boolean;
  signal?: AbortSignal;
  /** After this many milliseconds it gives up, as soon as it is another holder that it waits for. */
  patience?: number;
}

/** Lets any number of calls share a process, or one have it alone. They go in the order in which they came. */
export class Turns {
  /** When the last turn ended. */
  leftAt = performance.now();
  /** How many turns each has. */
  readonly #holders = new Map<string, number>();
  #isHeldAlone = false;
  readonly #waiting = new Map<TurnRequest, () => void>();

  /** Whether a call that shares would go at once. */
  get isOpen(): boolean {
    return !this.#isHeldAlone && this.#waiting.size === 0;
  }

  get isIdle(): boolean {
    return this.#holders.size === 0;
  }

  /** Resolves to whether it got its turn. If so, `leave` must follow. */
  async enter(request: TurnRequest): Promise<boolean> {
    const { holder, signal, patience } = request;
    signal?.throwIfAborted();
    if (this.#waiting.size === 0 && this.#take(request)) return true;
    return new Promise((resolve, reject) => {
      const end = (settle: () => void) => (): void => {
        this.#waiting.delete(request);
        clearInterval(timer);
        signal?.removeEventListener('abort', abort);
        settle();
        this.#admit();
      };
      const [abort, giveUp] = [end(() => reject(signal?.reason)), end(() => resolve(false))];
      const isBehindAnother = (): boolean => [...this.#holders.keys()].some((each) => each !== holder);
      const timer = patience ? setInterval(() => isBehindAnother() && giveUp(), patience) : undefined;
      signal?.addEventListener('abort', abort);
      this.#waiting.set(
        request,
        end(() => resolve(true)),
      );
    });
  }

  leave(holder: string): void {
    const left = (this.#holders.get(holder) ?? 0) - 1;
    if (left > 0) this.#holders.set(holder, left);
    else this.#holders.delete(holder);
    [this.#isHeldAlone, this.leftAt] = [false, performance.now()];
    this.#admit();
  }

  #take({ holder, isAlone }: TurnRequest): boolean {
    if (this.#isHeldAlone || (isAlone && !this.isIdle)) return false;
    this.#holders.set(holder, (this.#holders.get(holder) ?? 0) + 1);
    this.#isHeldAlone = isAlone;
    return true;
  }

  /** Each one that starts admits the next. */
  #admit(): void {
    const [next] = this.#waiting;
    if (next && this.#take(next[0])) next[1]();
  }
}
