import type { Statements } from './connection.ts';

/**
 * This many are handed over without waiting for the turn's end, or for the commit before them, so that the disk works
 * while more requests are read.
 */
const EARLY_STEPS = 12;
const MOST_UNDER_WAY = 2;

interface Batch extends Statements {
  /** By text and key. */
  sums: Map<string, Map<unknown, { amounts: number[]; values: unknown[] }>>;
  saved: Promise<void>;
  settle(outcome: Promise<void>): void;
}

/**
 * Statements that are committed without holding up the caller's thread. All that is added between two waits is kept or
 * lost together, in order. Reads see it only once it is saved.
 */
export class WriteQueue {
  #next: Batch | undefined;
  /** Of the commits under way, the oldest first. */
  readonly #underWay: Promise<void>[] = [];

  /** `commit` must carry out its calls in their order. */
  constructor(private readonly commit: (statements: Statements) => Promise<void>) {}

  /** Resolves when the statement is on disk. */
  add(text: string, ...values: unknown[]): Promise<void> {
    const batch = this.#batch();
    addStep(batch, text, values);
    if (batch.steps.length === EARLY_STEPS) process.nextTick(() => this.#commitNext());
    return batch.saved;
  }

  /**
   * For a statement that raises counts by its first values. Calls with the same key become one statement at the end of
   * their commit, with the sums of their `amounts` and then the last call's `values`.
   */
  addSum(text: string, key: unknown, amounts: number[], ...values: unknown[]): void {
    const { sums } = this.#batch();
    const byKey = sums.get(text) ?? new Map();
    const before = byKey.get(key)?.amounts;
    sums.set(text, byKey.set(key, { amounts: amounts.map((amount, at) => amount + (before?.[at] ?? 0)), values }));
  }

  /** Resolves when all that has been added so far is saved, or has failed. */
  async settled(): Promise<void> {
    await (this.#next?.saved ?? this.#underWay.at(-1))?.catch(() => {});
  }

  #batch(): Batch {
    if (this.#next) return this.#next;
    let settle: Batch['settle'] = () => {};
    const saved = new Promise<void>((resolve) => {
      settle = resolve;
    });
    // Not every caller waits.
    saved.catch(() => {});
    if (this.#underWay.length === 0) setImmediate(() => this.#commitNext());
    this.#next = { texts: [], steps: [], sums: new Map(), saved, settle };
    return this.#next;
  }

  /** A small batch waits for the commit before it, so the slower the disk is, the more statements share a sync. */
  #commitNext(): void {
    const batch = this.#next;
    if (!batch || this.#underWay.length >= (batch.steps.length < EARLY_STEPS ? 1 : MOST_UNDER_WAY)) return;
    this.#next = undefined;
    this.#underWay.push(batch.saved);
    for (const [text, byKey] of batch.sums) {
      for (const { amounts, values } of byKey.values()) addStep(batch, text, [...amounts, ...values]);
    }
    const goOn = (): void => {
      this.#underWay.splice(this.#underWay.indexOf(batch.saved), 1);
      // What the rest of this turn adds shares the next commit.
      setImmediate(() => this.#commitNext());
    };
    batch.settle(this.commit({ texts: batch.texts, steps: batch.steps }));
    batch.saved.then(goOn, goOn);
  }
}

function addStep({ texts, steps }: Statements, text: string, values: unknown[]): void {
  const known = texts.indexOf(text);
  steps.push([known === -1 ? texts.push(text) - 1 : known, ...values]);
}
