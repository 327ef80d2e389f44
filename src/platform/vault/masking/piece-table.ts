const SHARD_BITS = 8;
const FIRST_SLOTS = 16;
/** A slot holds a piece's hash, its needle's number from 1, and its offset there. */
const SLOT = 3;

/**
 * Where the pieces of needles lie, by their 30-bit hash. A 64 kB value has 400,000, too many for objects in a `Map`.
 * The table is in shards that grow one by one, so that no growth is a long step.
 */
export class PieceTable {
  readonly #shards: (Int32Array | undefined)[] = Array(1 << SHARD_BITS).fill(undefined);
  readonly #sizes = new Int32Array(1 << SHARD_BITS);

  /** Leaves the piece out if its needle has `most` others with this hash. */
  add(hash: number, needle: number, offset: number, most: number): void {
    const shard = hash >>> (30 - SHARD_BITS);
    let slots = this.#shards[shard];
    // Shards fill evenly, so each has a threshold of its own, or all would grow in one step.
    const mostLoad = 0.4 + 0.4 * (shard / this.#shards.length);
    if (!slots || (this.#sizes[shard] as number) * SLOT >= mostLoad * slots.length) {
      slots = grown(slots);
      this.#shards[shard] = slots;
    }
    if (put(slots, hash, needle + 1, offset, most)) (this.#sizes[shard] as number)++;
  }

  has(hash: number): boolean {
    const slots = this.#shards[hash >>> (30 - SHARD_BITS)];
    if (!slots) return false;
    let at = firstSlot(slots, hash);
    while (slots[at + 1] && slots[at] !== hash) at = (at + SLOT) % slots.length;
    return slots[at + 1] !== 0;
  }

  /** Pairs of a needle and an offset, in the order in which they were added. */
  placesOf(hash: number): [number, number][] {
    const slots = this.#shards[hash >>> (30 - SHARD_BITS)];
    const places: [number, number][] = [];
    if (!slots) return places;
    for (let at = firstSlot(slots, hash); slots[at + 1]; at = (at + SLOT) % slots.length) {
      if (slots[at] === hash) places.push([(slots[at + 1] as number) - 1, slots[at + 2] as number]);
    }
    return places.length > 1 ? places.sort((a, b) => a[0] - b[0] || a[1] - b[1]) : places;
  }
}

/** The low bits of a hash depend on few of its piece's bytes, so they are mixed again. */
function firstSlot(slots: Int32Array, hash: number): number {
  return SLOT * (Math.imul(hash, 0x9e3779b1) >>> (Math.clz32(slots.length / SLOT) + 1));
}

function put(slots: Int32Array, hash: number, needle: number, offset: number, most: number): boolean {
  let at = firstSlot(slots, hash);
  for (let same = 0; slots[at + 1]; at = (at + SLOT) % slots.length) {
    if (slots[at] === hash && slots[at + 1] === needle && ++same === most) return false;
  }
  slots[at] = hash;
  slots[at + 1] = needle;
  slots[at + 2] = offset;
  return true;
}

function grown(before: Int32Array = new Int32Array(0)): Int32Array {
  const slots = new Int32Array(Math.max(2 * before.length, SLOT * FIRST_SLOTS));
  for (let at = 0; at < before.length; at += SLOT) {
    if (before[at + 1]) put(slots, before[at] as number, before[at + 1] as number, before[at + 2] as number, 0);
  }
  return slots;
}
