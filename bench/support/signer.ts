import { createHash, generateKeyPairSync, sign } from 'node:crypto';
import type { JsonObject } from '../../src/platform/contract/json.ts';
import { type Credential, keyIdOf, signingOptions } from '../../src/platform/passkeys/webauthn.ts';
import { newKey } from '../../src/platform/system/keys.ts';

export interface Signer {
  credential: Credential;
  /** The facts of a `passkey.signed` entry. */
  sign(request: string): JsonObject;
}

const sha256 = (text: string): Buffer => createHash('sha256').update(text).digest();
const hex = (digits: string): Buffer => Buffer.from(digits, 'hex');

/** An ES256 passkey in software, as a browser's would take minutes for thousands of signatures. */
export function newSigner(): Signer {
  const origin = 'http://localhost:9271';
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const point = publicKey.export({ type: 'spki', format: 'der' }).subarray(-64);
  // COSE: {kty: EC2, alg: ES256, crv: P-256, x, y}.
  const cose = Buffer.concat([hex('a5010203262001215820'), point.subarray(0, 32), hex('225820'), point.subarray(32)]);
  const credential = { credentialId: newKey(), publicKey: cose.toString('base64url'), host: 'localhost' };
  // The user is present and verified, and no counter is kept.
  const authenticatorData = Buffer.concat([sha256(credential.host), hex('0500000000')]);
  return {
    credential,
    sign(request) {
      const statement = { request, content: newKey(), origin, nonce: newKey() };
      const { challenge } = signingOptions(statement, [credential]);
      const clientData = JSON.stringify({ type: 'webauthn.get', challenge, origin });
      const signature = sign('sha256', Buffer.concat([authenticatorData, sha256(clientData)]), privateKey);
      const assertion = {
        authenticatorData: authenticatorData.toString('base64url'),
        clientDataJSON: Buffer.from(clientData).toString('base64url'),
        signature: signature.toString('base64url'),
      };
      return { key: keyIdOf(credential), statement, assertion };
    },
  };
}
