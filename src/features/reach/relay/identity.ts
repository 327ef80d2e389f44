import { createHash, createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign } from 'node:crypto';
import { join } from 'node:path';
import { hostKeyAlgorithm, type SignedAddress } from '../../../platform/address/contract/relay.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import { readOrCreatePrivateFile } from '../../../platform/system/private-file.ts';

export interface HostIdentity {
  id: string;
  sign(statement: string): Pick<SignedAddress, 'publicKey' | 'signature'>;
}

/** Each relay gets a key of its own, so a proof that one relay passes on to another names nobody there. */
export function identityFor(relayOrigin: string, folder: string): HostIdentity {
  const file = join(folder, `relay-${hashOf(relayOrigin).slice(0, 16)}.key`);
  const pem = readOrCreatePrivateFile(file, () => newHostKey().export({ type: 'pkcs8', format: 'pem' }).toString());
  return identityOf(createPrivateKey(pem));
}

export function newHostKey(): KeyObject {
  return generateKeyPairSync('ec', { namedCurve: hostKeyAlgorithm.namedCurve }).privateKey;
}

export function identityOf(key: KeyObject): HostIdentity {
  // The uncompressed point, which is how WebCrypto takes a key, is the end of the SPKI form.
  const point = createPublicKey(key).export({ type: 'spki', format: 'der' }).subarray(-65);
  return {
    id: createHash('sha256').update(point).digest('hex').slice(0, 32),
    sign: (statement) => ({
      publicKey: point.toString('base64'),
      signature: sign('sha256', Buffer.from(statement), { key, dsaEncoding: 'ieee-p1363' }).toString('base64'),
    }),
  };
}
