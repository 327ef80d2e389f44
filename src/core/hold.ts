/** Resolves when the subscription first fires or the time is up, and leaves nothing behind. */
export function holdUntil(subscribe: (wake: () => void) => () => void, milliseconds: number): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      unsubscribe();
      resolve();
    };
    const timer = setTimeout(wake, milliseconds).unref();
    const unsubscribe = subscribe(wake);
  });
}
