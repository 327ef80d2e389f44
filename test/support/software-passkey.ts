import { createHash, generateKeyPairSync, randomBytes, sign } from 'node:crypto';
import { isoCBOR } from '@simplewebauthn/server/helpers';
import { SIGNED_HEADER, tokenOf } from '../../src/platform/passkeys/contract/passkeys.ts';

const sha256 = (data) => createHash('sha256').update(data).digest();
const encoded = (bytes) => Buffer.from(bytes).toString('base64url');
const PRESENT_AND_VERIFIED = 0x05;
const HOLDS_A_KEY = 0x40;

/** An authenticator with one ES256 key and no counter, for tests that have no browser. It answers a ceremony's options. */
function newAuthenticator(origin) {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const id = randomBytes(16);
  const dataWith = (flags) => Buffer.concat([sha256(new URL(origin).hostname), Buffer.of(flags, 0, 0, 0, 0)]);

  function attestation() {
    const { x, y } = publicKey.export({ format: 'jwk' });
    const point = [x, y].map((each) => Uint8Array.from(Buffer.from(each, 'base64url')));
    // COSE's labels for the key's type, algorithm, curve and point.
    const key = isoCBOR.encode(new Map([1, 3, -1, -2, -3].map((label, at) => [label, [2, -7, 1, ...point][at]])));
    const data = [dataWith(PRESENT_AND_VERIFIED | HOLDS_A_KEY), Buffer.alloc(16), Buffer.of(0, id.length), id, key];
    const parts = { fmt: 'none', attStmt: new Map(), authData: Uint8Array.from(Buffer.concat(data)) };
    return { attestationObject: encoded(isoCBOR.encode(new Map(Object.entries(parts)))) };
  }

  function assertion(clientData) {
    const data = dataWith(PRESENT_AND_VERIFIED);
    const signature = sign('sha256', Buffer.concat([data, sha256(clientData)]), privateKey);
    return { authenticatorData: encoded(data), signature: encoded(signature) };
  }

  return ({ challenge, user }) => {
    const clientData = JSON.stringify({ type: user ? 'webauthn.create' : 'webauthn.get', challenge, origin });
    const response = { clientDataJSON: encoded(clientData), ...(user ? attestation() : assertion(clientData)) };
    return { id: encoded(id), response };
  };
}

/** Enrols a first passkey with a service of `startInProcess`. */
export async function enrolPasskey(service, name = 'Laptop') {
  const origin = service.origins.console;
  const answer = newAuthenticator(origin);
  const linkAt = (url) => service.send(`${origin}/sign/api`, tokenOf(url));
  const signAt = async (url) => linkAt(url)('POST', '/signature', answer(await linkAt(url)('POST', '/challenge')));

  /** Sends an owner's request that must need a signature. `link` calls its signing page's API. */
  async function start(...request) {
    const refusal = await service.owner(...request).catch((error) => error);
    if (refusal.code !== 'signature_required')
      throw new Error(`${request} was not held for signing`, { cause: refusal });
    const { url } = refusal.details.data;
    const repeat = () => service.send(`${origin}/api`, service.ownerKey, { [SIGNED_HEADER]: tokenOf(url) })(...request);
    return { link: linkAt(url), sign: () => signAt(url), repeat };
  }

  const { url } = await service.owner('POST', '/passkeys/invitations', { name });
  return {
    key: await service.owner('PUT', `/passkeys/keys/${(await signAt(url)).subject.keyId}`),
    start,
    signed: (...request) => start(...request).then(({ sign, repeat }) => sign().then(repeat)),
  };
}
