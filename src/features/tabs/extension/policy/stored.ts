/** A value that outlasts the worker. It is read and changed in memory, so a change holds before it is saved. */
export class Stored<T> {
  readonly ready: Promise<void>;
  readonly #area: chrome.storage.StorageArea;
  readonly #key: string;
  #value: T;

  /** `session` ends with the browser. */
  constructor(area: 'local' | 'session', key: string, fallback: T) {
    this.#area = chrome.storage[area];
    this.#key = key;
    this.#value = fallback;
    this.ready = this.#area.get<Record<string, T>>(key).then((saved) => {
      this.#value = saved[key] ?? fallback;
    });
  }

  get value(): T {
    return this.#value;
  }

  set(value: T): Promise<void> {
    this.#value = value;
    return this.#area.set({ [this.#key]: value });
  }
}
