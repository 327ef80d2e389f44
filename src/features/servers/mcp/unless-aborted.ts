/** Stops waiting for work that others share or that cannot be cancelled. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal, milliseconds?: number): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  let onAbort = (): void => {};
  return new Promise<T>((resolve, reject) => {
    work.then(resolve, reject);
    onAbort = () => reject(signal?.reason);
    if (signal?.aborted) onAbort();
    signal?.addEventListener('abort', onAbort);
    if (milliseconds) timer = setTimeout(() => reject(new DOMException('Timed out.', 'TimeoutError')), milliseconds);
  }).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
  });
}
