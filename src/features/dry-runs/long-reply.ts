import type { ServerResponse } from 'node:http';

const PULSE_MILLISECONDS = 60_000;

/** Node's `fetch` gives up after five minutes without a reply, unless it hears that the work goes on. */
export function withPulse<T>(response: ServerResponse, work: Promise<T>): Promise<T> {
  const pulse = setInterval(() => response.writeProcessing(), PULSE_MILLISECONDS).unref();
  return work.finally(() => clearInterval(pulse));
}

/** Aborts when the caller goes away before it has its reply. */
export function leavingOf(response: ServerResponse): AbortSignal {
  const leaving = new AbortController();
  if (response.destroyed) leaving.abort();
  response.once('close', () => response.writableEnded || leaving.abort());
  return leaving.signal;
}
