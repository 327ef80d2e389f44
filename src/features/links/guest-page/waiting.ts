/** Longer than a held request, and than the time that the service gives a body to arrive. */
export const SILENCE_MS = 35_000;

/** Calls back when the guest returns to the page, or the network to the device. */
export function onReturn(callback: () => void, signal: AbortSignal): void {
  addEventListener('online', callback, { signal });
  document.addEventListener('visibilitychange', () => document.hidden || callback(), { signal });
}

/** Ends early on the guest's return, since phones stop timers in the background, and on `interrupt`. */
export function pause(milliseconds: number, interrupt?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const over = new AbortController();
    const end = (): void => {
      clearTimeout(timer);
      over.abort();
      resolve();
    };
    const timer = setTimeout(end, interrupt?.aborted ? 0 : milliseconds);
    onReturn(end, over.signal);
    interrupt?.addEventListener('abort', end, { signal: over.signal });
  });
}

/** From half a second to eight, spread so that guests who lost a link together do not return together. */
export function backoff(attempt: number): number {
  return Math.min(500 * 2 ** attempt, 8_000) * (0.75 + Math.random() / 4);
}
