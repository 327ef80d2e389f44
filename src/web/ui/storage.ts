// A browser may refuse storage, or be out of it. The pages then work on without remembering.

export function recall<T>(key: string): T | undefined {
  try {
    return JSON.parse(localStorage.getItem(`sharelet.${key}`) ?? '');
  } catch {
    return undefined;
  }
}

/** `undefined` forgets the key. */
export function remember(key: string, value: unknown): void {
  try {
    if (value === undefined) localStorage.removeItem(`sharelet.${key}`);
    else localStorage.setItem(`sharelet.${key}`, JSON.stringify(value));
  } catch {}
}
