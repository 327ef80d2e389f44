// A browser may refuse storage, or be out of it. The pages then work on without remembering.

const PREFIX = 'sharelet.';

/** `sessionStorage` belongs to one tab, and goes with it. */
export type Shelf = 'localStorage' | 'sessionStorage';

export function recall<T>(key: string, shelf: Shelf = 'localStorage'): T | undefined {
  try {
    return JSON.parse(window[shelf].getItem(PREFIX + key) ?? '');
  } catch {
    return undefined;
  }
}

/** `undefined` forgets the key. */
export function remember(key: string, value: unknown, shelf: Shelf = 'localStorage'): void {
  try {
    // First, so that a value too large to keep does not leave an older one in its place.
    window[shelf].removeItem(PREFIX + key);
    if (value !== undefined) window[shelf].setItem(PREFIX + key, JSON.stringify(value));
  } catch {}
}

export function rememberedKeys(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
  } catch {
    return [];
  }
}
