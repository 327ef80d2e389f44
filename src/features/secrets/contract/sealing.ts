import { decodeUtf8 } from '../../../platform/contract/utf8.ts';

/** Text encrypted to one public key: ECDH on P-256, HKDF-SHA-256 and AES-256-GCM. All parts are base64. */
export interface Sealed {
  publicKey: string;
  iv: string;
  data: string;
}

/** One key pair, whose private half cannot be exported. */
export interface Recipient {
  publicKey: string;
  /** Rejects what was altered, or sealed to another key. */
  open(sealed: Sealed): Promise<string>;
}

const curve = { name: 'ECDH', namedCurve: 'P-256' };

const toBase64 = (bytes: Uint8Array): string => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
const fromBase64 = (text: string): Uint8Array<ArrayBuffer> => Uint8Array.from(atob(text), (each) => each.charCodeAt(0));

async function newPair(): Promise<{ publicKey: string; keyWith(other: string): Promise<CryptoKey> }> {
  const pair = await crypto.subtle.generateKey(curve, false, ['deriveBits']);
  const publicKey = toBase64(new Uint8Array(await crypto.subtle.exportKey('raw', pair.publicKey)));
  async function keyWith(other: string): Promise<CryptoKey> {
    const theirs = await crypto.subtle.importKey('raw', fromBase64(other), curve, false, []);
    const shared = await crypto.subtle.deriveBits({ name: 'ECDH', public: theirs }, pair.privateKey, 256);
    const info = new TextEncoder().encode(`sharelet secret ${[publicKey, other].sort().join(' ')}`);
    return crypto.subtle.deriveKey(
      { name: 'HKDF', hash: 'SHA-256', salt: new Uint8Array(), info },
      await crypto.subtle.importKey('raw', shared, 'HKDF', false, ['deriveKey']),
      { name: 'AES-GCM', length: 256 },
      false,
      ['encrypt', 'decrypt'],
    );
  }
  return { publicKey, keyWith };
}

/** Encrypts a text so that only the holder of the private half of `recipientKey` can read it. */
export async function seal(text: string, recipientKey: string): Promise<Sealed> {
  const { publicKey, keyWith } = await newPair();
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const data = await crypto.subtle.encrypt(
    { name: 'AES-GCM', iv },
    await keyWith(recipientKey),
    new TextEncoder().encode(text),
  );
  return { publicKey, iv: toBase64(iv), data: toBase64(new Uint8Array(data)) };
}

export async function newRecipient(): Promise<Recipient> {
  const { publicKey, keyWith } = await newPair();
  return {
    publicKey,
    async open(sealed) {
      const key = await keyWith(sealed.publicKey);
      const bytes = await crypto.subtle.decrypt(
        { name: 'AES-GCM', iv: fromBase64(sealed.iv) },
        key,
        fromBase64(sealed.data),
      );
      const text = decodeUtf8(new Uint8Array(bytes), { keepsMark: true });
      if (text === undefined) throw new Error('The value is not UTF-8 text.');
      return text;
    },
  };
}
