import type { FastifyRequest } from 'fastify';
import { Refusal } from '../contract/errors.ts';
import type { Core } from '../core.ts';
import { ExpiringMap } from '../system/expiring-map.ts';
import { newKey } from '../system/keys.ts';
import { passkeyLimits, SIGNED_HEADER, type SignSubject } from './contract/passkeys.ts';
import { describeChange, requestLineOf } from './describe-change.ts';
import type { Keyring } from './keyring.ts';
import { type SignLink, signUrlOf } from './sign-link.ts';
import { Waiting } from './waiting.ts';
import { type Statement, signingOptions } from './webauthn.ts';

interface Change extends Pick<Statement, 'request' | 'content'> {
  /** A keyed hash of the request alone. `content` also covers what the page says of it. */
  sent: string;
  subject: SignSubject;
  signedBy?: string;
  isDenied?: boolean;
}

export interface SignedChanges {
  /** Returns if no key is enrolled, or if this very request was signed and has not been sent since. */
  admit(request: FastifyRequest): Promise<void>;
  linkOf(token: string): SignLink | undefined;
}

/** The owner's requests that loosen, from their first refusal to their one use. */
export function openSignedChanges(core: Core, keyring: Keyring, consoleOrigin: () => string): SignedChanges {
  const waiting = new Waiting<Change>();
  /** So that the page can go on to show how an approval turned out. Each took a signature, which bounds them. */
  const used = new ExpiringMap<Change>(passkeyLimits.waitSeconds);

  const hash = (...parts: unknown[]): string => core.sign('signed-change', JSON.stringify(parts));
  // An approval's digest is in the request, and covers all that is shown of it.
  const contentOf = (sent: string, subject: SignSubject): string => hash(sent, subject.type === 'change' && subject);

  async function admit(request: FastifyRequest): Promise<void> {
    if (keyring.list().length === 0) return;
    const sent = hash(request.method, request.url, request.body);
    const presented = request.headers[SIGNED_HEADER];
    if (presented !== undefined) {
      const change = waiting.take(String(presented));
      if (!change?.signedBy || change.isDenied || !keyring.has(change.signedBy) || change.sent !== sent) {
        throw new Refusal('bad_signature', 'No passkey has signed this request, or its signature is spent or too old.');
      }
      used.set(String(presented), change);
      if (contentOf(sent, await describeChange(request, core.inbox)) === change.content) return;
      throw new Refusal('conflict', 'Nothing was done: this would no longer do what you signed. Start it again.');
    }
    const [token, subject] = [newKey(), await describeChange(request, core.inbox)];
    waiting.set(token, { request: requestLineOf(request), sent, content: contentOf(sent, subject), subject });
    const url = signUrlOf(consoleOrigin(), token);
    throw new Refusal('signature_required', `This needs your passkey. Sign it at ${url}`, { data: { url } });
  }

  /** An approval on the terms that are being signed, and as it stands now. */
  function current(subject: SignSubject): SignSubject {
    if (subject.type !== 'approval') return subject;
    const { state, failure, spent } = core.inbox.get(subject.approval.id);
    return { ...subject, approval: { ...subject.approval, state, failure, spent } };
  }

  function linkOf(token: string): SignLink | undefined {
    const change = waiting.get(token) ?? used.get(token);
    if (!change) return undefined;
    const { request, content, subject } = change;
    const statementOf = (nonce: string): Statement => ({ request, content, origin: consoleOrigin(), nonce });
    return {
      read() {
        const now = current(subject);
        const isDenied = change.isDenied || (now.type === 'approval' && now.approval.state === 'denied');
        return { subject: now, state: isDenied ? 'denied' : change.signedBy ? 'signed' : 'open' };
      },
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
