import { apiClient } from '../contract/api-client.ts';
import { clientOver } from '../contract/client.ts';
import { Refusal } from '../contract/errors.ts';
import { limits } from '../contract/limits.ts';
import { type SignRequest, tokenOf, untilAnswered } from '../passkeys/contract/passkeys.ts';
import { signRoutes } from '../passkeys/contract/routes.ts';

/** Prints the address at which the owner signs with their passkey, and waits until they have. */
export async function getSigned(signUrl: string): Promise<void> {
  console.error(`This needs your passkey. Sign it at:\n${signUrl}`);
  await answerAt(new URL(signUrl).origin, signUrl);
}

/** Resolves once a link to the signing page has been signed. The console's listener answers for a phone's link too. */
export async function answerAt(consoleOrigin: string, signUrl: string): Promise<SignRequest> {
  const link = clientOver(apiClient(`${consoleOrigin}/sign/api`, tokenOf(signUrl)));
  const query = { wait: limits.heldRequestSeconds };
  const request = await untilAnswered(() => link(signRoutes.read, { query })).catch((error) => {
    if (error.code !== 'unknown_link') throw error;
    throw new Refusal('unanswered', 'It was not signed in time, so nothing was changed.');
  });
  if (request.state !== 'signed') throw new Refusal('denied', 'You declined to sign.');
  return request;
}
