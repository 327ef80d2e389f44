import type { ApiClient } from './api-client.ts';
import { addressOf, type Given, type ReplyOf, type Route } from './route.ts';

/** Calls a route of one door. A "no" from it is thrown as a `Refusal`. */
export type Client = <R extends Route>(route: R, ...given: Given<R, { signal?: AbortSignal }>) => Promise<ReplyOf<R>>;

export function clientOver(send: ApiClient): Client {
  return ((route: Route, request: { body?: unknown; signal?: AbortSignal; query?: unknown } = {}) =>
    send(route.method, addressOf(route, request), request.body, request.signal)) as Client;
}
