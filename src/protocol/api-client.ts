import { Refusal } from './errors.ts';

/** Calls one of our JSON APIs. A "no" from it is thrown as a `Refusal`. */
export type ApiClient = <T>(method: string, path: string, body?: unknown, signal?: AbortSignal) => Promise<T>;

export function apiClient(base: string, key: string): ApiClient {
  return async (method, path, body, signal) => {
    const response = await fetch(base + path, {
      method,
      signal,
      headers: { authorization: `Bearer ${key}`, ...(body !== undefined && { 'content-type': 'application/json' }) },
      body: JSON.stringify(body),
    });
    const reply = await response.json();
    if (!response.ok) throw Refusal.fromBody(reply);
    return reply;
  };
}
