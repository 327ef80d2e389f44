import { signal } from '@preact/signals';
import { Refusal, type RefusalCode, refusalStatus } from '../../../platform/contract/errors.ts';
import { parseExact } from '../../../platform/contract/exact-numbers.ts';
import { addressOf, type ReplyOf, type RequestOf, type Route } from '../../../platform/contract/route.ts';
import { guestRoutes } from '../contract/guest-routes.ts';
import { apiBase, forgetAddress } from './address.ts';
import { backoff, onReturn, pause, SILENCE_MS } from './waiting.ts';

type Parts = { params?: unknown; query?: unknown; body?: unknown };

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

  call<R extends Route>(route: R, request: RequestOf<R>): Promise<ReplyOf<R>> {
    return this.#send(route, request, async (reply) => parseExact(await reply.text()));
  }

  download<R extends Route>(route: R, request: RequestOf<R>): Promise<Blob> {
    return this.#send(route, request, (reply) => reply.blob());
  }

  /** Repeats a request until the service answers it. With `interrupt` aborted, gives up instead. */
  async insist<R extends Route>(route: R, request: RequestOf<R>, interrupt?: AbortSignal): Promise<ReplyOf<R>> {
    for (let attempt = 0; ; attempt++) {
      try {
        const reply = await this.call(route, request);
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

  async #fetch(route: Route, given: Parts, signal: AbortSignal): Promise<Response> {
    const underWay = route === guestRoutes.link && this.#firstReading;
    if (underWay) {
      this.#firstReading = undefined;
      return underWay;
    }
    const { body } = given;
    const headers = {
      authorization: `Bearer ${this.token}`,
      ...(body !== undefined && { 'content-type': 'application/json' }),
    };
    return fetch((await apiBase()) + addressOf(route, given), {
      method: route.method,
      signal,
      headers,
      body: JSON.stringify(body),
    });
  }

  async #send<T>(route: Route, given: Parts, read: (reply: Response) => Promise<T>): Promise<T> {
    const request = new AbortController();
    const abort = (): void => request.abort();
    let timer = setTimeout(abort, SILENCE_MS);
    let answered = false;
    // A connection held while the phone slept is often dead, and would say so only at the timeout.
    if (route === guestRoutes.follow && given.query) onReturn(() => answered || abort(), request.signal);
    // A large result may take minutes on a slow line, so only silence counts against it.
    const watched = new TransformStream({
      transform(chunk, next) {
        clearTimeout(timer);
        timer = setTimeout(abort, SILENCE_MS);
        next.enqueue(chunk);
      },
    });
    try {
      const response = await this.#fetch(route, given, request.signal);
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
