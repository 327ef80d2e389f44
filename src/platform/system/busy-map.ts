const DELETIONS_A_COPY = 64;

/**
 * A `Map` whose entries come and go thousands of times a second. V8 links each outgrown table of a map to the next, so
 * once one of them is old, every later one and all that it held outlive the cheap collections. A fresh copy cuts that chain.
 */
export class BusyMap<Key, Value> {
  #map = new Map<Key, Value>();
  #deletions = 0;

  get size(): number {
    return this.#map.size;
  }

  get(key: Key): Value | undefined {
    return this.#map.get(key);
  }

  has(key: Key): boolean {
    return this.#map.has(key);
  }

  set(key: Key, value: Value): void {
    this.#map.set(key, value);
  }

  delete(key: Key): boolean {
    const wasThere = this.#map.delete(key);
    if (wasThere && ++this.#deletions > Math.max(DELETIONS_A_COPY, this.size)) {
      [this.#map, this.#deletions] = [new Map(this.#map), 0];
    }
    return wasThere;
  }

  /** The oldest first. While looping, delete only the present entry. */
  entries(): Iterable<[Key, Value]> {
    return this.#map;
  }

  /** As they are now. */
  values(): Value[] {
    return [...this.#map.values()];
  }
}
