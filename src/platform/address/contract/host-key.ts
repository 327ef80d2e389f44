import { hostKeyAlgorithm, type SignedAddress } from './relay.ts';

/** What a host signs to announce an address. It holds for one relay only. */
export function addressStatement(relayOrigin: string, origin: string): string {
  return `sharelet address\n${relayOrigin}\n${origin}`;
}

/** The first 128 bits of the key's SHA-256, in hex. */
export async function hostIdOf(publicKey: string): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytesOf(publicKey)), 0, 16);
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

export async function isSignedBy(
  hostId: string,
  statement: string,
  { publicKey, signature }: Pick<SignedAddress, 'publicKey' | 'signature'>,
): Promise<boolean> {
  try {
    if ((await hostIdOf(publicKey)) !== hostId) return false;
    const key = await crypto.subtle.importKey('raw', bytesOf(publicKey), hostKeyAlgorithm, false, ['verify']);
    return await crypto.subtle.verify(hostKeyAlgorithm, key, bytesOf(signature), new TextEncoder().encode(statement));
  } catch {
    // What is not a key, or not base64, has signed nothing.
    return false;
  }
}

function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}
