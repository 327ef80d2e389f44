import { type ApiClient, apiClient } from '../../../platform/contract/api-client.ts';
import { relayedBase } from '../../../ui/relayed-base.ts';

/** The request's API, on this page's own host or through a relay. A tunnel's name can change, so each call looks it up. */
export function requestClient(token: string): ApiClient {
  const hostId = /^\/h\/(\w+)/.exec(location.pathname)?.[1];
  return async (...request) => apiClient(`${hostId ? await relayedBase(hostId) : '/s'}/api/v1`, token)(...request);
}
