import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { PublicAddress } from '../address/public-address.ts';
import { Refusal } from '../contract/errors.ts';
import type { Core } from '../core.ts';
import { describedBy, loosensIf, loosensNothing } from '../doors/loosening.ts';
import type { Feature } from '../feature.ts';
import type { EntryCheck } from '../ledger/ledger.ts';
import { grouped, type PasskeyStatus, passkeyLimits } from './contract/passkeys.ts';
import { openInvitations } from './invitations.ts';
import { Keyring } from './keyring.ts';
import { openPhone } from './phone.ts';
import { recheckSignatures } from './recheck.ts';
import { type EffectOf, signRoutes } from './sign-link.ts';
import { openSignedChanges } from './signed-changes.ts';

type ById = { Params: { id: string } };

const invitationSchema = z.strictObject({
  name: z.string().trim().min(1, 'Give the passkey a name.').max(passkeyLimits.nameLength),
  place: z.enum(['console', 'phone']).default('console'),
});
const phoneSchema = z.strictObject({ on: z.boolean() });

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
    app.get('/passkeys', status);
    app.post('/passkeys/invitations', loosensNothing, ({ body }) => {
      const { name, place } = invitationSchema.parse(body);
      const origin = place === 'phone' ? phone.origin() : consoleOrigin;
      if (!origin) throw new Refusal('conflict', 'Turn on phone approvals first.');
      return { url: invitations.invite(name, origin) };
    });
    const newKey = describedBy(({ params }) => {
      const { id } = params as ById['Params'];
      const { name, origin } = invitations.offerOf(id);
      return { name, origin, keyCode: grouped(id) };
    });
    const enrolledKey = describedBy(({ params }) => {
      const key = keyring.list().find(({ id }) => id === (params as ById['Params']).id);
      if (!key) throw new Refusal('not_found', 'There is no such passkey.');
      return { name: key.name, host: key.host, lastKey: keyring.list().length === 1 || undefined };
    });
    app.put<ById>('/passkeys/keys/:id', newKey, ({ params }) => invitations.accept(params.id));
    app.delete<ById>('/passkeys/keys/:id', enrolledKey, ({ params }) => keyring.remove(params.id).then(afterRemoval));
    app.post('/passkeys/recovery-code', async () => ({ recoveryCode: await keyring.renewRecoveryCode() }));
    // The code stands in for the signature that a lost key cannot give.
    app.post('/passkeys/recover', loosensNothing, ({ body }) =>
      keyring.recover(z.strictObject({ code: z.string().max(1000) }).parse(body).code).then(afterRemoval),
    );
    const turnsOn = loosensIf(
      ({ body }) => phoneSchema.parse(body).on,
      () => ({ origin: phone.status().origin }),
    );
    app.put('/passkeys/phone', turnsOn, ({ body }) => phone.turn(phoneSchema.parse(body).on).then(status));
    app.get<ById>('/approvals/:id/phone-link', ({ params }) => ({
      url: phone.addressOf(core.inbox.get(params.id).id),
    }));
  }

  async function phoneRoutes(app: FastifyInstance): Promise<void> {
    app.addHook('onRequest', async () => {
      if (!phone.origin()) throw new Refusal('not_found', 'There is nothing at this address.');
    });
    signRoutes(app, core.changes, effectOf, (token) => {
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
      signRoutes(app, core.changes, effectOf, (token) => changes.linkOf(token) ?? invitations.linkOf(token)),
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
