import type { ServerResponse } from 'node:http';

const PULSE_MILLISECONDS = 60_000;

/** Node's `fetch` gives up after five minutes without a reply, unless it hears that the work goes on. */
export function withPulse<T>(response: ServerResponse, work: Promise<T>): Promise<T> {
  const pulse = setInterval(() => response.writeProcessing(), PULSE_MILLISECONDS).unref();
  return work.finally(() => clearInterval(pulse));
}
