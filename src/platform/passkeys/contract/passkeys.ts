import type {
  PublicKeyCredentialCreationOptionsJSON,
  PublicKeyCredentialRequestOptionsJSON,
} from '@simplewebauthn/browser';
import type { Approval } from '../../approvals/contract/approvals.ts';
import type { JsonObject } from '../../contract/json.ts';

export const passkeyLimits = {
  keys: 20,
  nameLength: 60,
  /** How long a change waits for its signature, an invitation for its key, and a nonce for its answer. */
  waitSeconds: 5 * 60,
  /** Changes and invitations that wait, of each. */
  waiting: 64,
  /** Of a request from the signing page. */
  answerBytes: 64 * 1024,
} as const;

/** Names the signed change when its request is sent again. */
export const SIGNED_HEADER = 'sharelet-signed';

/** `console` keys belong to `localhost`, and `phone` keys to the owner's public host name. */
export type KeyPlace = 'console' | 'phone';

export interface Passkey {
  /** A hash of the credential's id, public key and host name. */
  id: string;
  name: string;
  host: string;
  addedAt: number;
  usedAt?: number;
}

export interface PasskeyStatus {
  keys: Passkey[];
  /** `origin` is the owner's own lasting address, where there is one. */
  phone: { on: boolean; origin?: string };
}

/** The first key comes with the recovery code, which is shown this once. */
export interface AddedKey extends Passkey {
  recoveryCode?: string;
}

/** What a link to the signing page is about. */
export type SignSubject =
  | {
      type: 'change';
      route: string;
      /** The key of its heading. */
      sentence: string;
      request: string;
      params: Record<string, string>;
      entries: JsonObject;
    }
  /** While it is open, `effect` is what its kind knows of what approving would do. */
  | { type: 'approval'; approval: Approval; effect?: unknown }
  | { type: 'enrolment'; name: string; keyId?: string };

/** What the browser hands to the authenticator, to make a key or to sign with one. */
export type CeremonyOptions = PublicKeyCredentialCreationOptionsJSON | PublicKeyCredentialRequestOptionsJSON;

export interface SignRequest {
  state: 'open' | 'signed' | 'denied' | 'ended';
  subject: SignSubject;
}

/** Whether an approval is signed, and has yet to be given or carried out. */
export function awaitsOutcome({ state, subject }: SignRequest): boolean {
  return state === 'signed' && subject.type === 'approval' && ['pending', 'running'].includes(subject.approval.state);
}

/** Reads a request again and again, until it is no longer open. */
export async function untilAnswered(read: () => Promise<SignRequest>): Promise<SignRequest> {
  for (;;) {
    const request = await read();
    if (request.state !== 'open') return request;
  }
}

export function tokenOf(signUrl: string): string {
  return new URL(signUrl).hash.slice(1);
}

/** In groups of four, for a person to compare or copy. */
export function grouped(code: string): string {
  return code.replace(/.{4}(?=.)/g, '$&-');
}
