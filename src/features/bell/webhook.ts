import { unescape as percentDecoded } from 'node:querystring';
import { z } from 'zod';
import { isSecureUrl } from '../../platform/contract/hosts.ts';

export const webhookSchema = z
  .string()
  .trim()
  .max(2000)
  .refine((address) => {
    const url = URL.parse(address);
    return url !== null && isSecureUrl(url);
  }, 'Give an https address, or an http one on this computer.');

/** As ntfy takes a message: the text as the body, and the rest as headers. A login in the address becomes Basic. */
export async function callWebhook(address: string, text: string, click: string | undefined): Promise<void> {
  const url = new URL(address);
  const login = percentDecoded(`${url.username}:${url.password}`);
  Object.assign(url, { username: '', password: '' });
  const reply = await fetch(url, {
    method: 'POST',
    headers: {
      title: 'Sharelet',
      ...(click && { click }),
      ...(login !== ':' && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
    },
    body: text,
    redirect: 'error',
    signal: AbortSignal.timeout(10_000),
  }).catch((error: Error) => {
    // `fetch` says only "fetch failed", and keeps the reason in the cause.
    const cause = (error.cause ?? error) as NodeJS.ErrnoException;
    throw new Error(`${url.host} was not reached: ${cause.message || cause.code}.`);
  });
  await reply.body?.cancel();
  if (!reply.ok) throw new Error(`The webhook answered ${reply.status}.`);
}
