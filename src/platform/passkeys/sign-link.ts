import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Approval } from '../approvals/contract/approvals.ts';
import type { Changes } from '../changes.ts';
import { Refusal } from '../contract/errors.ts';
import { limits } from '../contract/limits.ts';
import { bearerOf, signalOf } from '../doors/http.ts';
import { serve } from '../doors/serve.ts';
import { servePage } from '../doors/serve-page.ts';
import { holdUntil } from '../hold.ts';
import { ExpiringMap } from '../system/expiring-map.ts';
import { newKey } from '../system/keys.ts';
import { awaitsOutcome, type CeremonyOptions, passkeyLimits, type SignRequest } from './contract/passkeys.ts';
import { signRoutes } from './contract/routes.ts';
import { refuse } from './webauthn.ts';

/** All that the holder of a link to the signing page can do, and only to its one request. */
export interface SignLink {
  read(): SignRequest;
  options(nonce: string): CeremonyOptions | Promise<CeremonyOptions>;
  sign(nonce: string, answer: unknown): Promise<void>;
  deny(): Promise<unknown> | undefined;
}

export function signUrlOf(origin: string, token: string): string {
  return `${origin}/sign#${token}`;
}

/** What approving a request would do, where its kind can tell. */
export type EffectOf = (approval: Approval) => Promise<unknown>;

/** The signing page and its API. The link's token is the only key, and `find` knows it or does not. */
export function serveSigningPage(
  app: FastifyInstance,
  changes: Changes,
  effectOf: EffectOf,
  find: (token: string) => SignLink | undefined,
): void {
  // One for each open link, which are bounded already.
  const nonces = new ExpiringMap<string>(passkeyLimits.waitSeconds);

  function linkOf(request: FastifyRequest): SignLink {
    const link = find(bearerOf(request));
    if (!link) throw new Refusal('unknown_link', 'This request is unknown, or its time has run out.');
    return link;
  }

  function openLinkOf(request: FastifyRequest): SignLink {
    const link = linkOf(request);
    if (link.read().state !== 'open') throw new Refusal('conflict', 'This request no longer waits for an answer.');
    return link;
  }

  servePage(app, { page: 'sign', route: '/sign', assets: '/sign/assets/' });
  app.register(signApi, { prefix: '/sign/api' });

  async function signApi(api: FastifyInstance): Promise<void> {
    serve(api, signRoutes.read, async ({ request, query: { wait, for: wanted } }, reply) => {
      const link = linkOf(request);
      const before = link.read();
      if (wait > 0 && (before.state === 'open' || (wanted === 'outcome' && awaitsOutcome(before)))) {
        const milliseconds = Math.min(wait, limits.heldRequestSeconds) * 1000;
        const topic = before.state === 'open' ? 'sign-links' : 'approvals';
        await holdUntil((wake) => changes.on(topic, wake), milliseconds, signalOf(reply));
      }
      const { state, subject } = link.read();
      const isJudged = state === 'open' && subject.type === 'approval';
      return {
        state,
        subject: isJudged ? { ...subject, effect: await effectOf(subject.approval) } : subject,
      };
    });
    serve(api, signRoutes.challenge, ({ request }) => {
      const link = openLinkOf(request);
      const nonce = newKey();
      nonces.set(bearerOf(request), nonce);
      return link.options(nonce);
    });
    serve(api, signRoutes.sign, async ({ request, body }) => {
      const link = openLinkOf(request);
      // Taken before the check, so that each nonce gets one try.
      const nonce = nonces.take(bearerOf(request)) ?? refuse('Its challenge was used already, or is too old.');
      await link.sign(nonce, body);
      changes.emit('sign-links');
      return link.read();
    });
    serve(api, signRoutes.deny, async ({ request }) => {
      const link = openLinkOf(request);
      await link.deny();
      changes.emit('sign-links');
      return link.read();
    });
  }
}
