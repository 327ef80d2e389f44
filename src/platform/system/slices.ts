import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

/** A run takes about six turns of the event loop, and waits for a slice in each. */
const SLICE_MILLISECONDS = 2;
const REST_MILLISECONDS = 5;

/** Long work that yields wherever it may pause. Work that is small does not yield at all. */
export type Steps<T> = Generator<void, T>;

let sliceStart = 0;
let lastInLine = Promise.resolve();

/**
 * Await this often in long work. It lets requests in once the current slice is used up. Each turn of the event loop has
 * one slice, so many long jobs delay a request no more than one does.
 */
export function giveWay(): Promise<void> | undefined {
  if (performance.now() - sliceStart < SLICE_MILLISECONDS) return undefined;
  lastInLine = lastInLine.then(async () => {
    await nextTurn();
    sliceStart = performance.now();
  });
  return lastInLine;
}

/** Goes between two long steps that cannot be split. It lets a whole run pass, so that none waits for both. */
export function rest(): Promise<void> {
  return sleep(REST_MILLISECONDS);
}

export async function inSlices<T>(steps: Steps<T>): Promise<T> {
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    await giveWay();
  }
}

export function atOnce<T>(steps: Steps<T>): T {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

/** `map` for a list that may be long. Throws what `change` throws. */
export async function mapInSlices<Item, Result>(
  items: Iterable<Item>,
  change: (item: Item) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    results.push(change(item));
    const turn = giveWay();
    if (turn) await turn;
  }
  return results;
}

/**
 * Work that is best done ahead in slices, but that a caller who cannot wait may finish at once. After a failure, every
 * way to finish it throws that failure.
 */
export class Backlog {
  readonly #pending: Steps<void>[] = [];
  #failure: { error: unknown } | undefined;

  add(steps: Steps<void>): void {
    this.#pending.push(steps);
  }

  async finish(): Promise<void> {
    do await giveWay();
    while (this.#step());
  }

  finishNow(): void {
    while (this.#step());
  }

  throwIfFailed(): void {
    if (this.#failure) throw this.#failure.error;
  }

  #step(): boolean {
    this.throwIfFailed();
    try {
      if (this.#pending[0]?.next().done) this.#pending.shift();
    } catch (error) {
      this.#failure = { error };
      throw error;
    }
    return this.#pending.length > 0;
  }
}
