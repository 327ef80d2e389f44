import { z } from 'zod';
import type { ReachChoice, ReachSettings } from '../../platform/address/contract/reach.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { isSecureUrl } from '../../platform/contract/hosts.ts';
import { seenField } from '../../platform/doors/seen.ts';

export interface ReachOptions {
  cloudflared?: string;
  publicOrigin?: string;
  relayUrl?: string;
}

/** Addresses are still as typed: `withOrigins` checks them. */
export const choiceSchema = z.discriminatedUnion('via', [
  z.object({ ...seenField, via: z.literal('tunnel') }),
  z.object({ ...seenField, via: z.literal('tailscale') }),
  z.object({ ...seenField, via: z.literal('origin'), origin: z.string() }),
  z.object({ ...seenField, via: z.literal('relay'), url: z.string(), key: z.string().trim().max(1000).optional() }),
]);

/** The choice with its address as a bare origin. Refuses an address that links must not be sent to. */
export function withOrigins(choice: ReachChoice): ReachChoice {
  if (choice.via === 'origin') return { ...choice, origin: originOf(choice.origin, '/origin') };
  if (choice.via === 'relay') return { ...choice, url: originOf(choice.url, '/url') };
  return choice;
}

/** All of a choice but a relay's key. */
export function describeChoice(choice: ReachChoice): string {
  if (choice.via === 'origin') return choice.origin;
  return choice.via === 'relay' ? `relay ${choice.url}` : choice.via;
}

/** An own origin wins over a relay, and an empty `--relay-url` means no relay. */
export function choiceByFlags({
  publicOrigin,
  relayUrl,
}: ReachOptions): Pick<ReachSettings, 'choice' | 'fixedBy'> | undefined {
  if (publicOrigin) return { fixedBy: '--public-origin', choice: withOrigins({ via: 'origin', origin: publicOrigin }) };
  if (relayUrl === undefined) return undefined;
  return {
    fixedBy: '--relay-url',
    choice: withOrigins(relayUrl ? { via: 'relay', url: relayUrl } : { via: 'tunnel' }),
  };
}

/** Takes an address as people type it: with or without `https://` and a last slash. */
function originOf(typed: string, pointer: string): string {
  const refuse = (keyword: string, message: string): never => {
    throw new Refusal('invalid_input', message, { fields: [{ pointer, keyword, message }] });
  };
  const text = typed.trim();
  const address = text.includes('://') ? text : `https://${text}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^([\w.-]+|\[.+\])$/.test(url.hostname)) {
    return refuse('address', `"${text}" is not an address such as https://tools.example.com.`);
  }
  if (!isSecureUrl(url)) {
    return refuse('https', `The address of ${url.host} must start with https://, or links could be read on the way.`);
  }
  if (url.href !== `${url.origin}/`) return refuse('bare', `Give only ${url.origin}, with no path or user name.`);
  return url.origin;
}
