import { startAuthentication, startRegistration } from '@simplewebauthn/browser';
import { apiClient } from '../../contract/api-client.ts';
import { type Client, clientOver } from '../../contract/client.ts';
import { type SignRequest, tokenOf } from '../contract/passkeys.ts';
import { signRoutes } from '../contract/routes.ts';
import { t } from './words.ts';

/** The API behind a link to the signing page, on this page's own listener. */
export function signLinkClient(signUrl: string): Client {
  return clientOver(apiClient('/sign/api', tokenOf(signUrl)));
}

/** Has the authenticator sign the link's request, or make the key that it invites. */
export async function answerWithPasskey(link: Client): Promise<SignRequest> {
  const options = await link(signRoutes.challenge);
  const ceremony =
    'user' in options ? startRegistration({ optionsJSON: options }) : startAuthentication({ optionsJSON: options });
  const answer = await ceremony.catch((error: Error) => {
    // Browsers do not tell a cancelled prompt from a missing key.
    if (error.name === 'NotAllowedError') throw new Error(t('not_given'));
    if (error.name === 'InvalidStateError') throw new Error(t('already_here'));
    throw error.name === 'SecurityError' ? new Error(t('wrong_address')) : error;
  });
  return link(signRoutes.sign, { body: answer });
}
