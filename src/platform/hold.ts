/** Resolves when the subscription first fires, the time is up or the signal aborts, and leaves nothing behind. */
export function holdUntil(
  subscribe: (wake: () => void) => () => void,
  milliseconds: number,
  signal?: AbortSignal,
): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const wake = (): void => {
      clearTimeout(timer);
      unsubscribe();
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, milliseconds).unref();
    const unsubscribe = subscribe(wake);
    signal?.addEventListener('abort', wake);
  });
}
