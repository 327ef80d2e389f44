import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { PublicAddress } from '../address/public-address.ts';
import { Refusal } from '../contract/errors.ts';
import type { Core } from '../core.ts';
import { serve } from '../doors/serve.ts';
import type { Feature } from '../feature.ts';
import type { EntryCheck } from '../ledger/ledger.ts';
import { grouped, type PasskeyStatus } from './contract/passkeys.ts';
import { passkeyRoutes } from './contract/routes.ts';
import { openInvitations } from './invitations.ts';
import { Keyring } from './keyring.ts';
import { openPhone } from './phone.ts';
import { recheckSignatures } from './recheck.ts';
import { type EffectOf, serveSigningPage } from './sign-link.ts';
import { openSignedChanges } from './signed-changes.ts';

export interface Passkeys extends Feature {
  /** The link for a phone, while phone approvals are on and a key is enrolled for them. */
  phoneAddressOf(approvalId: string): string | undefined;
  signatureCheck(): EntryCheck;
  needsSignature(): boolean;
  /** Asked before each request of the owner's that loosens. Throwing refuses it. */
  guardLoosening(request: FastifyRequest): Promise<void>;
}

/** Once a passkey is enrolled, the owner's key alone loosens nothing. */
export function createPasskeys(core: Core, address: PublicAddress): Passkeys {
  const effectOf: EffectOf = (approval) => core.inbox.effectOf(approval);
  let consoleOrigin = '';
  const keyring = new Keyring(core);
  const changes = openSignedChanges(core, keyring, () => consoleOrigin);
  const invitations = openInvitations(keyring);
  const phone = openPhone(core, keyring, address);
  const status = (): PasskeyStatus => ({ keys: keyring.list(), phone: phone.status() });

  async function afterRemoval(): Promise<PasskeyStatus> {
    if (keyring.list().length === 0) await phone.turn(false);
    return status();
  }

  function ownerRoutes(app: FastifyInstance): void {
    serve(app, passkeyRoutes.status, status);
    serve(app, passkeyRoutes.invite, ({ body: { name, place } }) => {
      const origin = place === 'phone' ? phone.origin() : consoleOrigin;
      if (!origin) throw new Refusal('conflict', 'Turn on phone approvals first.');
      return { url: invitations.invite(name, origin) };
    });
    serve(app, passkeyRoutes.accept, ({ params }) => invitations.accept(params.id), {
      describe({ params: { id } }) {
        const { name, origin } = invitations.offerOf(id);
        return { name, origin, keyCode: grouped(id) };
      },
    });
    serve(app, passkeyRoutes.remove, ({ params }) => keyring.remove(params.id).then(afterRemoval), {
      describe({ params }) {
        const key = keyring.list().find(({ id }) => id === params.id);
        if (!key) throw new Refusal('not_found', 'There is no such passkey.');
        return { name: key.name, host: key.host, lastKey: keyring.list().length === 1 || undefined };
      },
    });
    serve(app, passkeyRoutes.renewCode, async () => ({ recoveryCode: await keyring.renewRecoveryCode() }));
    serve(app, passkeyRoutes.recover, ({ body }) => keyring.recover(body.code).then(afterRemoval));
    serve(app, passkeyRoutes.setPhone, ({ body }) => phone.turn(body.on).then(status), {
      loosens: ({ body }) => body.on,
      describe: () => ({ origin: phone.status().origin }),
    });
    serve(app, passkeyRoutes.phoneLink, ({ params }) => ({ url: phone.addressOf(core.inbox.get(params.id).id) }));
  }

  async function phoneRoutes(app: FastifyInstance): Promise<void> {
    app.addHook('onRequest', async () => {
      if (!phone.origin()) throw new Refusal('not_found', 'There is nothing at this address.');
    });
    serveSigningPage(app, core.changes, effectOf, (token) => {
      const origin = phone.origin();
      return origin ? (invitations.linkOf(token, origin) ?? phone.linkOf(token)) : undefined;
    });
  }

  return {
    phoneAddressOf: phone.addressOf,
    signatureCheck: () => recheckSignatures(keyring.credentials()),
    needsSignature: () => keyring.list().length > 0,
    guardLoosening: changes.admit,
    findings: phone.findings,
    ownerRoutes,
    keylessRoutes: (app) =>
      serveSigningPage(app, core.changes, effectOf, (token) => changes.linkOf(token) ?? invitations.linkOf(token)),
    guestRoutes(app, door) {
      if (door === 'public') app.register(phoneRoutes);
    },
    start(origins) {
      consoleOrigin = origins.console;
      const keepAddressUp = (): void => address.setNeeded(phone.origin() !== undefined);
      for (const topic of ['passkeys', 'reach']) core.changes.on(topic, keepAddressUp);
      keepAddressUp();
    },
  };
}
