// A browser may refuse storage, or be out of it. The pages then work on without remembering.

const PREFIX = 'sharelet.';

/** `sessionStorage` belongs to one tab, and goes with it. */
export type StorageName = 'localStorage' | 'sessionStorage';

/** What was stored under a key, or undefined if nothing can be read. */
export function recall<T>(key: string, storage: StorageName = 'localStorage'): T | undefined {
  try {
    return JSON.parse(window[storage].getItem(PREFIX + key) ?? '');
  } catch {
    return undefined;
  }
}

/** Stores a value as JSON. `undefined` removes the key. */
export function remember(key: string, value: unknown, storage: StorageName = 'localStorage'): void {
  try {
    // First, so that a value too large to keep does not leave an older one in its place.
    window[storage].removeItem(PREFIX + key);
    if (value !== undefined) window[storage].setItem(PREFIX + key, JSON.stringify(value));
  } catch {}
}

/** Our keys in `localStorage`. */
export function rememberedKeys(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
  } catch {
    return [];
  }
}
