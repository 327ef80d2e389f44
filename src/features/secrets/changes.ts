import { z } from 'zod';
import { limits } from '../../platform/contract/limits.ts';
import { faultMessages, nameFault, valueFault } from '../../platform/vault/contract/secret-values.ts';
import { type SecretChange, secretLimits } from '../../platform/vault/contract/secrets.ts';
import type { Secret } from '../../platform/vault/stored-secrets.ts';
import { covers, normalHost } from './hosts.ts';

function faultless(faultOf: (text: string) => keyof typeof faultMessages | undefined): z.ZodString {
  return z.string().superRefine((text, context) => {
    const fault = faultOf(text);
    if (fault) context.addIssue(faultMessages[fault]);
  });
}

export const nameSchema = faultless(nameFault);
export const valueSchema = faultless(valueFault);
export const hostsSchema = z
  .array(
    z.string().refine(normalHost, 'A host looks like api.example.com, *.example.com or localhost:3000, with no path.'),
  )
  .max(secretLimits.hosts)
  .transform((hosts) => [...new Set(hosts.map((host) => normalHost(host) as string))]);

export const rulesSchema = z
  .strictObject({
    username: z
      .string()
      .max(secretLimits.usernameLength)
      .regex(/^\P{C}+$/u)
      .nullable(),
    hosts: hostsSchema,
    lifeSeconds: z.int().min(1).max(limits.maxLifeSeconds).nullable(),
    askEachUse: z.boolean(),
    listed: z.boolean(),
    maskOnly: z.boolean(),
  })
  .partial();

const defaults = { username: null, hosts: [], expiresAt: null, askEachUse: false, listed: false, maskOnly: false };

/** A new value keeps the old rules, its end among them. */
export function withValue(name: string, value: string, earlier: Secret | undefined): Secret {
  return { ...defaults, ...earlier, name, value, setAt: Math.max(Date.now(), (earlier?.setAt ?? 0) + 1) };
}

export function withRules(secret: Secret, { lifeSeconds, ...rules }: Omit<SecretChange, 'value'>): Secret {
  if (lifeSeconds === undefined) return { ...secret, ...rules };
  return { ...secret, ...rules, expiresAt: lifeSeconds && Date.now() + lifeSeconds * 1000 };
}

/** Who gets the value, as an entry for the owner to read. The pages have words for the two fixed answers, which no host can spell. */
export function reachOf({ hosts, maskOnly }: Pick<Secret, 'hosts' | 'maskOnly'>): string | string[] {
  return maskOnly ? 'no one' : hosts.length > 0 ? hosts : 'every command';
}

export function loosens(before: Secret, after: Secret): boolean {
  return (
    (before.hosts.length > 0 && after.hosts.length === 0) ||
    // A first host counts too: an agent that has no shell can then send the value there.
    after.hosts.some((host) => !covers(before.hosts, host)) ||
    (after.expiresAt ?? Infinity) > (before.expiresAt ?? Infinity) ||
    (before.askEachUse && !after.askEachUse) ||
    (before.maskOnly && !after.maskOnly) ||
    (after.listed && !before.listed) ||
    after.username !== before.username
  );
}
