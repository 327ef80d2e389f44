import { SIGNED_HEADER, tokenOf } from '../passkeys/contract/passkeys.ts';
import { Refusal } from './errors.ts';
import { parseExact } from './exact-numbers.ts';

/** Calls one of our JSON APIs. A "no" from it is thrown as a `Refusal`. */
export type ApiClient = <T>(method: string, path: string, body?: unknown, signal?: AbortSignal) => Promise<T>;

export function apiClient(base: string, key: string, headers: Record<string, string> = {}, request = fetch): ApiClient {
  return async (method, path, body, signal) => {
    const response = await request(base + path, {
      method,
      signal,
      headers: {
        ...headers,
        authorization: `Bearer ${key}`,
        ...(body !== undefined && { 'content-type': 'application/json' }),
      },
      body: JSON.stringify(body),
    });
    const reply = await response.text();
    if (!response.ok) throw Refusal.fromBody(JSON.parse(reply));
    return parseExact(reply);
  };
}

/** The owner's API. A request that needs a passkey is sent once more when `getSigned` resolves. */
export function ownerClient(base: string, key: string, getSigned: (signUrl: string) => Promise<void>): ApiClient {
  return async <T>(...request: Parameters<ApiClient>): Promise<T> => {
    try {
      return await apiClient(base, key)<T>(...request);
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== 'signature_required') throw error;
      const signUrl = String(error.details.data?.url);
      await getSigned(signUrl);
      return apiClient(base, key, { [SIGNED_HEADER]: tokenOf(signUrl) })<T>(...request);
    }
  };
}
