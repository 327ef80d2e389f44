import type { FastifyRequest } from 'fastify';
import type { Core } from '../core/core.ts';
import { newKey } from '../core/keys.ts';
import { Refusal } from '../protocol/errors.ts';
import { SIGNED_HEADER, type SignSubject } from '../protocol/passkeys.ts';
import { describeChange, requestLineOf } from './describe-change.ts';
import type { Keyring } from './keyring.ts';
import { type SignLink, signUrlOf } from './sign-link.ts';
import { Waiting } from './waiting.ts';
import { type Statement, signingOptions } from './webauthn.ts';

interface Change extends Pick<Statement, 'request' | 'content'> {
  subject: SignSubject;
  signedBy?: string;
  isDenied?: boolean;
}

export interface SignedChanges {
  /** Returns if no key is enrolled, or if this very request was signed and has not been sent since. */
  admit(request: FastifyRequest): void;
  linkOf(token: string): SignLink | undefined;
}

/** The owner's requests that loosen, from their first refusal to their one use. */
export function openSignedChanges(core: Core, keyring: Keyring, consoleOrigin: () => string): SignedChanges {
  const waiting = new Waiting<Change>();

  function admit(request: FastifyRequest): void {
    if (keyring.list().length === 0) return;
    const content = core.sign('signed-change', JSON.stringify([request.method, request.url, request.body]));
    const presented = request.headers[SIGNED_HEADER];
    if (presented !== undefined) {
      const change = waiting.take(String(presented));
      const isSigned = change?.signedBy && !change.isDenied && keyring.has(change.signedBy);
      if (isSigned && change.content === content) return;
      throw new Refusal('bad_signature', 'No passkey has signed this request, or its signature is spent or too old.');
    }
    const token = newKey();
    waiting.set(token, { request: requestLineOf(request), content, subject: describeChange(request, core.inbox) });
    const url = signUrlOf(consoleOrigin(), token);
    throw new Refusal('signature_required', `This needs your passkey. Sign it at ${url}`, { data: { url } });
  }

  function linkOf(token: string): SignLink | undefined {
    const change = waiting.get(token);
    if (!change) return undefined;
    const { request, content, subject } = change;
    const statementOf = (nonce: string): Statement => ({ request, content, origin: consoleOrigin(), nonce });
    return {
      read: () => ({ subject, state: change.isDenied ? 'denied' : change.signedBy ? 'signed' : 'open' }),
      options: (nonce) => signingOptions(statementOf(nonce), keyring.at(consoleOrigin())),
      async sign(nonce, answer) {
        change.signedBy = await keyring.witness(statementOf(nonce), answer);
      },
      deny() {
        change.isDenied = true;
        return subject.type === 'approval' ? core.inbox.deny(subject.approval.id) : undefined;
      },
    };
  }

  return { admit, linkOf };
}
