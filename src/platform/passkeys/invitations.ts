import { Refusal } from '../contract/errors.ts';
import { newKey } from '../system/keys.ts';
import type { AddedKey } from './contract/passkeys.ts';
import type { Keyring } from './keyring.ts';
import { type SignLink, signUrlOf } from './sign-link.ts';
import { Waiting } from './waiting.ts';
import { type Credential, checkEnrolment, enrolmentOptions, keyIdOf } from './webauthn.ts';

interface Invitation {
  token: string;
  name: string;
  origin: string;
  offered?: Credential;
  isDenied?: boolean;
}

export interface Invitations {
  /** Returns the address at which a device can offer one key. */
  invite(name: string, origin: string): string;
  linkOf(token: string, origin?: string): SignLink | undefined;
  /** What an offered key would be enrolled as. */
  offerOf(keyId: string): { name: string; origin: string };
  accept(keyId: string): Promise<AddedKey>;
}

/** A new key is only offered through its link. The owner then accepts exactly that key, which is a loosening. */
export function openInvitations(keyring: Keyring): Invitations {
  const waiting = new Waiting<Invitation>();
  const idOf = ({ offered }: Invitation): string | undefined => offered && keyIdOf(offered);
  function offering(keyId: string): Invitation & Required<Pick<Invitation, 'offered'>> {
    const invitation = waiting.values().find((each) => idOf(each) === keyId && !each.isDenied);
    if (!invitation?.offered) throw new Refusal('not_found', 'No device has lately offered that passkey.');
    return { ...invitation, offered: invitation.offered };
  }
  return {
    offerOf: offering,
    invite(name, origin) {
      const token = newKey();
      waiting.set(token, { token, name, origin });
      return signUrlOf(origin, token);
    },
    linkOf(token, onlyOrigin) {
      const invitation = waiting.get(token);
      if (!invitation || (onlyOrigin && invitation.origin !== onlyOrigin)) return undefined;
      const { name, origin } = invitation;
      return {
        read: () => ({
          state: invitation.isDenied ? 'denied' : invitation.offered ? 'signed' : 'open',
          subject: { type: 'enrolment', name, keyId: idOf(invitation) },
        }),
        options: (nonce) => enrolmentOptions(origin, nonce, name, keyring.at(origin)),
        async sign(nonce, answer) {
          const offered = await checkEnrolment(origin, nonce, answer);
          if (invitation.offered) throw new Refusal('conflict', 'Another passkey was offered first.');
          invitation.offered = offered;
          // The owner gets the full time again, to compare and accept.
          waiting.take(token);
          waiting.set(token, invitation);
        },
        deny() {
          invitation.isDenied = true;
          return undefined;
        },
      };
    },
    async accept(keyId) {
      const invitation = offering(keyId);
      const added = await keyring.add(invitation.name, invitation.offered);
      waiting.take(invitation.token);
      return added;
    },
  };
}
