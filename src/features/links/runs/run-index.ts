/**
 * Finds one link's runs by id. It holds only a hash of each id and the run's number, 16 to 32 bytes a run with its spare
 * room, so a caller must check each run that it suggests.
 */
export class RunIndex {
  /** Pairs of a hash and a number, with open addressing. No run has the number 0. */
  #slots: Uint32Array;
  #size = 0;

  constructor(expected: number) {
    this.#slots = new Uint32Array(2 ** Math.ceil(Math.log2(4 * Math.max(expected, 4))));
  }

  add(id: string, number: number): void {
    if (4 * ++this.#size > this.#slots.length) {
      const before = this.#slots;
      this.#slots = new Uint32Array(2 * before.length);
      for (let at = 0; at < before.length; at += 2) {
        if (before[at + 1]) this.#put(before[at] as number, before[at + 1] as number);
      }
    }
    this.#put(hashOf(id), number);
  }

  /** The numbers of the runs that may have this id. */
  candidates(id: string): number[] {
    const [slots, hash, found] = [this.#slots, hashOf(id), [] as number[]];
    for (let at = (2 * hash) & (slots.length - 1); slots[at + 1]; at = (at + 2) & (slots.length - 1)) {
      if (slots[at] === hash) found.push(slots[at + 1] as number);
    }
    return found;
  }

  #put(hash: number, number: number): void {
    const slots = this.#slots;
    let at = (2 * hash) & (slots.length - 1);
    while (slots[at + 1]) at = (at + 2) & (slots.length - 1);
    slots[at] = hash;
    slots[at + 1] = number;
  }
}

/** FNV-1a. Stored ids are keyed hashes, so no guest can choose ones that collide. */
function hashOf(id: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < id.length; at++) hash = Math.imul(hash ^ id.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}
