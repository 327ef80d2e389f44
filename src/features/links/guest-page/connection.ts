import { signal } from '@preact/signals';
import { Refusal, type RefusalCode, refusalStatus } from '../../../platform/contract/errors.ts';
import { parseExact } from '../../../platform/contract/exact-numbers.ts';
import { apiBase, forgetAddress } from './address.ts';
import { backoff, onReturn, pause, SILENCE_MS } from './waiting.ts';

const unreachable: RefusalCode[] = ['host_offline', 'service_unavailable', 'wrong_host'];

/** The refusal in a failed reply. Anything else came from something between us and the service. */
export function refusalIn(status: number, body: string): Refusal {
  try {
    const refusal = Refusal.fromBody(JSON.parse(body));
    if (refusal.code in refusalStatus && !unreachable.includes(refusal.code)) return refusal;
  } catch {}
  if (status === 413) return new Refusal('too_large', 'The request is too large.');
  forgetAddress();
  return new Refusal('host_offline', 'The link does not answer.');
}

/** The link's API. Every failure is a `Refusal`, with the code `host_offline` if the service never answered. */
export class Connection {
  readonly offline = signal(false);

  #firstReading = globalThis.firstReading;

  constructor(readonly token: string) {}

  call<T>(method: string, path: string, body?: unknown): Promise<T> {
    return this.#send(method, path, body, async (reply) => parseExact<T>(await reply.text()));
  }

  download(path: string): Promise<Blob> {
    return this.#send('GET', path, undefined, (reply) => reply.blob());
  }

  /** Repeats a request until the service answers it. With `interrupt` aborted, gives up instead. */
  async insist<T>(method: string, path: string, body?: unknown, interrupt?: AbortSignal): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      try {
        const reply = await this.call<T>(method, path, body);
        this.offline.value = false;
        return reply;
      } catch (refusal) {
        const unanswered = (refusal as Refusal).code === 'host_offline';
        // One dropped connection is routine on a phone, and not worth a notice.
        if (!unanswered || attempt > 0) this.offline.value = unanswered;
        if (!unanswered) throw refusal;
        await pause(backoff(attempt), interrupt);
        if (interrupt?.aborted) throw refusal;
      }
    }
  }

  async #fetch(method: string, path: string, body: unknown, signal: AbortSignal): Promise<Response> {
    const underWay = path === '/link' && this.#firstReading;
    if (underWay) {
      this.#firstReading = undefined;
      return underWay;
    }
    const headers = {
      authorization: `Bearer ${this.token}`,
      ...(body !== undefined && { 'content-type': 'application/json' }),
    };
    return fetch((await apiBase()) + path, { method, signal, headers, body: JSON.stringify(body) });
  }

  async #send<T>(method: string, path: string, body: unknown, read: (reply: Response) => Promise<T>): Promise<T> {
    const request = new AbortController();
    const abort = (): void => request.abort();
    let timer = setTimeout(abort, SILENCE_MS);
    let answered = false;
    // A connection held while the phone slept is often dead, and would say so only at the timeout.
    if (path.includes('?wait=')) onReturn(() => answered || abort(), request.signal);
    // A large result may take minutes on a slow line, so only silence counts against it.
    const watched = new TransformStream({
      transform(chunk, next) {
        clearTimeout(timer);
        timer = setTimeout(abort, SILENCE_MS);
        next.enqueue(chunk);
      },
    });
    try {
      const response = await this.#fetch(method, path, body, request.signal);
      answered = true;
      if (!response.ok) throw refusalIn(response.status, await response.text());
      return await read(new Response(response.body?.pipeThrough(watched)));
    } catch (error) {
      throw error instanceof Refusal ? error : refusalIn(0, '');
    } finally {
      clearTimeout(timer);
      abort();
    }
  }
}
