import { z } from 'zod';
import { route, typed } from '../../contract/route.ts';
import {
  type AddedKey,
  type CeremonyOptions,
  type PasskeyStatus,
  passkeyLimits,
  type SignRequest,
} from './passkeys.ts';

export const passkeyRoutes = {
  status: route('GET', '/passkeys', { reply: typed<PasskeyStatus>(), topics: ['passkeys', 'reach'] }),
  /** Gives the address at which a device can offer one key. */
  invite: route('POST', '/passkeys/invitations', {
    body: z.strictObject({
      name: z.string().trim().min(1, 'Give the passkey a name.').max(passkeyLimits.nameLength),
      place: z.enum(['console', 'phone']).default('console'),
    }),
    reply: typed<{ url: string }>(),
    loosens: false,
  }),
  accept: route('PUT', '/passkeys/keys/:id', { reply: typed<AddedKey>(), sentence: 'sign.passkey.accept' }),
  remove: route('DELETE', '/passkeys/keys/:id', { reply: typed<PasskeyStatus>(), sentence: 'sign.passkey.remove' }),
  renewCode: route('POST', '/passkeys/recovery-code', {
    reply: typed<{ recoveryCode: string }>(),
    sentence: 'sign.recovery-code',
  }),
  /** The code stands in for the signature that a lost key cannot give. */
  recover: route('POST', '/passkeys/recover', {
    body: z.strictObject({ code: z.string().max(1000) }),
    reply: typed<PasskeyStatus>(),
    loosens: false,
  }),
  setPhone: route('PUT', '/passkeys/phone', {
    body: z.strictObject({ on: z.boolean() }),
    reply: typed<PasskeyStatus>(),
    loosens: 'depends',
    sentence: 'sign.phone',
  }),
  phoneLink: route('GET', '/approvals/:id/phone-link', {
    reply: typed<{ url?: string }>(),
    topics: ['passkeys', 'reach'],
  }),
};

/** The signing page's API, under `/sign/api`. The token of the page's link is its only key. */
export const signRoutes = {
  /** Holds its answer for up to `wait` seconds while the request is open or, with `for`, until its outcome is known. */
  read: route('GET', '/request', {
    query: z.object({ wait: z.coerce.number().min(0).default(0), for: z.literal('outcome').optional() }),
    reply: typed<SignRequest>(),
  }),
  challenge: route('POST', '/challenge', { bodyLimit: passkeyLimits.answerBytes, reply: typed<CeremonyOptions>() }),
  /** The body is the authenticator's answer, which is checked with its signature. */
  sign: route('POST', '/signature', {
    body: z.unknown(),
    bodyLimit: passkeyLimits.answerBytes,
    reply: typed<SignRequest>(),
  }),
  deny: route('POST', '/denial', { bodyLimit: passkeyLimits.answerBytes, reply: typed<SignRequest>() }),
};
