import { Refusal } from '../../contract/errors.ts';

/** Where a host says that it answers. The key is a raw P-256 point; key and signature are in base64. */
export interface SignedAddress {
  origin: string;
  publicKey: string;
  signature: string;
}

/** The reply to `GET /h/<host id>/address`. */
export type AddressReply = { carried: true } | SignedAddress;

/** P-256, because the browsers of older phones cannot check Ed25519. */
export const hostKeyAlgorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** A relay sends its mode with the page as `Server-Timing`, the one header that a page can read of itself. */
export const carryingMark = 'carrying';

export function hostOffline(): Refusal {
  return new Refusal('host_offline', "The creator's computer is offline.");
}
