import type { AuthenticationResponseJSON } from '@simplewebauthn/server';
import { z } from 'zod';
import { messageOf, Refusal } from '../contract/errors.ts';
import { hashOf } from '../system/keys.ts';
import type { CeremonyOptions } from './contract/passkeys.ts';

/** A key as WebAuthn knows it. Bytes are base64url. */
export type Credential = { credentialId: string; publicKey: string; host: string };

/** What a signature is made over. `content` is a keyed hash of the rest of the request, which may hold a secret. */
export type Statement = { request: string; content: string; origin: string; nonce: string };

export type Assertion = { authenticatorData: string; clientDataJSON: string; signature: string };

const TIMEOUT_MILLISECONDS = 120_000;
const bytes = z.base64url().max(16_384);
const answerOf = <Shape extends z.ZodRawShape>(shape: Shape) => z.object({ id: bytes, response: z.object(shape) });
const attestationSchema = answerOf({ clientDataJSON: bytes, attestationObject: bytes });
export const assertionSchema = answerOf({ clientDataJSON: bytes, authenticatorData: bytes, signature: bytes });

// Loaded on first use, as its certificate code would slow every start.
const library = () => import('@simplewebauthn/server');

export function hostOf(origin: string): string {
  return new URL(origin).hostname;
}

export function keyIdOf({ credentialId, publicKey, host }: Credential): string {
  return Buffer.from(hashOf([credentialId, publicKey, host]), 'base64url').toString('hex', 0, 12);
}

function challengeOf({ request, content, origin, nonce }: Statement): string {
  return hashOf({ request, content, origin, nonce });
}

export function signingOptions(statement: Statement, keys: Credential[]): CeremonyOptions {
  return {
    challenge: challengeOf(statement),
    rpId: hostOf(statement.origin),
    allowCredentials: keys.map(({ credentialId }) => ({ id: credentialId, type: 'public-key' })),
    userVerification: 'required',
    timeout: TIMEOUT_MILLISECONDS,
  };
}

/** Resolves to the authenticator's counter, which must be above `counter` unless it keeps none. */
export async function checkAssertion(
  statement: Statement,
  assertion: Assertion,
  { credentialId: id, publicKey }: Credential,
  counter = 0,
): Promise<number> {
  const { verifyAuthenticationResponse } = await library();
  const { verified, authenticationInfo } = await verifyAuthenticationResponse({
    response: asCredential(id, assertion),
    expectedChallenge: challengeOf(statement),
    expectedOrigin: statement.origin,
    expectedRPID: hostOf(statement.origin),
    credential: { id, publicKey: Uint8Array.from(Buffer.from(publicKey, 'base64url')), counter },
    requireUserVerification: true,
  }).catch(refuse);
  return verified ? authenticationInfo.newCounter : refuse('It does not match the key.');
}

export async function enrolmentOptions(
  origin: string,
  nonce: string,
  name: string,
  enrolled: Credential[],
): Promise<CeremonyOptions> {
  const { generateRegistrationOptions } = await library();
  // The user id is left random: a second key under the same one would replace the first in a password manager.
  return generateRegistrationOptions({
    rpName: 'Sharelet',
    rpID: hostOf(origin),
    userName: `Sharelet: ${name}`,
    challenge: Uint8Array.from(Buffer.from(nonce, 'base64url')),
    excludeCredentials: enrolled.map(({ credentialId }) => ({ id: credentialId })),
    authenticatorSelection: { residentKey: 'preferred', userVerification: 'required' },
    timeout: TIMEOUT_MILLISECONDS,
  });
}

export async function checkEnrolment(origin: string, nonce: string, answer: unknown): Promise<Credential> {
  const { id, response } = attestationSchema.parse(answer);
  const { verifyRegistrationResponse } = await library();
  const { registrationInfo } = await verifyRegistrationResponse({
    response: asCredential(id, response),
    expectedChallenge: nonce,
    expectedOrigin: origin,
    expectedRPID: hostOf(origin),
    requireUserVerification: true,
  }).catch(refuse);
  const { credential } = registrationInfo ?? refuse('Its attestation is not valid.');
  const publicKey = Buffer.from(credential.publicKey).toString('base64url');
  return { credentialId: credential.id, publicKey, host: hostOf(origin) };
}

function asCredential<T>(id: string, response: T): Omit<AuthenticationResponseJSON, 'response'> & { response: T } {
  return { id, rawId: id, type: 'public-key', clientExtensionResults: {}, response };
}

export function refuse(cause: unknown): never {
  throw new Refusal('bad_signature', `The passkey's answer was refused. ${messageOf(cause)}`);
}
