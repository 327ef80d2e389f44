export interface Figure {
  name: string;
  ours: number;
  /** A unit that ends in `/s` is a rate, where more is better. For any other, less is. */
  unit: string;
  peer?: number;
  /** The least ratio aimed for. */
  target?: number;
  /** The most that `ours` may be. */
  limit?: number;
}

/** The default export of each file in `bench/`. `quick` asks for the least work that shows it runs. */
export type Benchmark = (options: { quick: boolean }) => Promise<Figure[]>;

/** The target of a figure that may be at most 1.2 times its peer. */
export const WITHIN_A_FIFTH = 1 / 1.2;

export function percentile(values: number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * fraction)];
}

export function median(values: number[]): number {
  return percentile(values, 0.5);
}

export async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

type Sample = number | Record<string, number>;

/**
 * Gives each contender one turn a round, so that a change in the machine's load falls on all alike,
 * and returns the median of each number that it reported. A first round warms up and is thrown away.
 */
export async function interleave(rounds: number, contenders: Record<string, () => Promise<Sample>>) {
  const names = Object.keys(contenders);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const name of round % 2 ? names.toReversed() : names) samples[name].push(await contenders[name]());
  }
  return Object.fromEntries(names.map((name) => [name, medians(samples[name].slice(1))]));
}

function medians(samples: Sample[]): Sample {
  if (typeof samples[0] === 'number') return median(samples as number[]);
  return Object.fromEntries(Object.keys(samples[0]).map((key) => [key, median(samples.map((sample) => sample[key]))]));
}
