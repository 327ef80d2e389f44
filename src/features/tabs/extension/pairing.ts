import { isLoopback } from '../../../platform/contract/hosts.ts';

/** What the extension's pages know of the connection to the service, and how they change it. */

export const defaultAddress = 'http://localhost:9271';

/** In `chrome.storage.session`, under `connection`. */
export interface ConnectionStatus {
  /** `rejected`: something answers at the address, but it does not know this browser. */
  state: 'unpaired' | 'connected' | 'unreachable' | 'rejected';
  address: string;
}

export type PairingRequest =
  | { type: 'pair'; address: string; code: string; name?: string }
  | { type: 'move'; address: string }
  | { type: 'unpair' };

/** After `pair`, `rejected` means a wrong or expired code. A failed `pair` changes nothing. */
export type PairingOutcome = ConnectionStatus['state'] | 'bad-address';

export function changePairing(pairing: PairingRequest): Promise<PairingOutcome> {
  return chrome.runtime.sendMessage({ pairing });
}

/** The origin in an address as typed. Only loopback will do, as the connection is not encrypted. */
export function serviceOrigin(typed: string): string | undefined {
  const address = typed.trim();
  const url = URL.parse(address.includes('://') ? address : `http://${address}`);
  return url?.protocol === 'http:' && isLoopback(url.hostname) ? url.origin : undefined;
}
