import type { PublicAddress } from '../address/public-address.ts';
import type { ApprovalState } from '../approvals/contract/approvals.ts';
import { Refusal } from '../contract/errors.ts';
import type { Core } from '../core.ts';
import type { Finding } from '../overview/contract/overview.ts';
import { newKey, sameKey } from '../system/keys.ts';
import type { PasskeyStatus, SignRequest } from './contract/passkeys.ts';
import { approvingLineOf } from './describe-change.ts';
import type { Keyring } from './keyring.ts';
import { type SignLink, signUrlOf } from './sign-link.ts';
import { type Statement, signingOptions } from './webauthn.ts';

export interface Phone {
  status(): PasskeyStatus['phone'];
  /** Where phones are answered, while they are. */
  origin(): string | undefined;
  turn(on: boolean): Promise<void>;
  findings(): Finding[];
  addressOf(approvalId: string): string | undefined;
  linkOf(token: string): SignLink | undefined;
}

const states: Record<ApprovalState, SignRequest['state']> = {
  pending: 'open',
  running: 'signed',
  approved: 'signed',
  failed: 'signed',
  denied: 'denied',
  unanswered: 'ended',
  withdrawn: 'ended',
};

/** A link for each request in the inbox, under the owner's own host name. */
export function openPhone(core: Core, keyring: Keyring, address: PublicAddress): Phone {
  const { inbox } = core;
  // Part of every link, and new each time this is turned on, so that turning it off ends them for good.
  const salt = core.setting<string | null>('passkeys.phone', null);
  const tokenFor = (id: string): string => `${id}.${core.sign('phone-link', `${salt.get()} ${id}`)}`;

  /** A tunnel's name does not last, and a relay's page and name are shared with other hosts. */
  function ownOrigin(): string | undefined {
    const { via, linkBase } = address.status();
    const isOwn = (via === 'origin' || via === 'tailscale') && linkBase?.startsWith('https://');
    return isOwn ? URL.parse(linkBase ?? '')?.origin : undefined;
  }

  const origin = (): string | undefined => (salt.get() === null ? undefined : ownOrigin());

  function signingOrigin(): string | undefined {
    const found = origin();
    return found && keyring.at(found).length > 0 ? found : undefined;
  }

  return {
    status: () => ({ on: salt.get() !== null, origin: ownOrigin() }),
    origin,
    async turn(on) {
      if (on === (salt.get() !== null)) return;
      if (on && !ownOrigin()) {
        throw new Refusal('conflict', 'Phone approvals need a lasting HTTPS address: your own, or Tailscale Funnel.');
      }
      if (on && keyring.list().length === 0) throw new Refusal('conflict', 'Enrol a passkey on this computer first.');
      await core.store.write(() => {
        salt.setInWrite(on ? newKey() : null);
        core.ledger.record({ event: `phone.${on ? 'on' : 'off'}`, actor: 'owner', subject: ownOrigin() ?? '' });
      });
      core.changes.emit('passkeys');
    },
    findings() {
      if (salt.get() === null || signingOrigin()) return [];
      const [lack, remedy] = ownOrigin()
        ? [`no passkey is enrolled for ${ownOrigin()}`, 'Run "sharelet passkeys add NAME --phone".']
        : ['there is no lasting HTTPS address', 'Choose your own address or Tailscale Funnel in Settings.'];
      return [{ problem: `Phone approvals are on, but ${lack}.`, remedy }];
    },
    addressOf(approvalId) {
      const found = signingOrigin();
      return found && signUrlOf(found, tokenFor(approvalId));
    },
    linkOf(token) {
      const [id = ''] = token.split('.');
      const found = signingOrigin();
      if (!found || !sameKey(token, tokenFor(id))) return undefined;
      const { digest, expiresAt } = inbox.get(id);
      if (expiresAt <= Date.now()) return undefined;
      const request = approvingLineOf(id);
      const statementOf = (nonce: string): Statement => ({ request, content: digest, origin: found, nonce });
      return {
        read() {
          const approval = { ...inbox.get(id), outcome: undefined };
          return { state: states[approval.state], subject: { type: 'approval', approval } };
        },
        options: (nonce) => signingOptions(statementOf(nonce), keyring.at(found)),
        async sign(nonce, answer) {
          await keyring.witness(statementOf(nonce), answer);
          await inbox.approve(id, { digest });
        },
        deny: () => inbox.deny(id),
      };
    },
  };
}
