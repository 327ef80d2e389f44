import type { z } from 'zod';
import { coversEntry } from '../../platform/contract/hosts.ts';
import { isSpecific } from '../../platform/vault/masking/specific.ts';
import type { SecretView } from './contract/secrets.ts';
import type { rulesSchema } from './schemas.ts';

export interface Secret extends Omit<SecretView, 'maskedEverywhere'> {
  value: string;
}

export function viewOf({ value, ...rest }: Secret): SecretView {
  return { ...rest, maskedEverywhere: isSpecific(value) };
}

const defaults = { username: null, hosts: [], expiresAt: null, askEachUse: false, listed: false, maskOnly: false };

/** A new value keeps the old rules, its expiry among them. */
export function withValue(name: string, value: string, earlier: Secret | undefined): Secret {
  return { ...defaults, ...earlier, name, value, setAt: Math.max(Date.now(), (earlier?.setAt ?? 0) + 1) };
}

export function withRules(secret: Secret, { lifeSeconds, ...rules }: z.output<typeof rulesSchema>): Secret {
  if (lifeSeconds === undefined) return { ...secret, ...rules };
  return { ...secret, ...rules, expiresAt: lifeSeconds && Date.now() + lifeSeconds * 1000 };
}

/** Who gets the value, for the owner to read. Pages translate the two fixed answers, which cannot be host names. */
export function reachOf({ hosts, maskOnly }: Pick<Secret, 'hosts' | 'maskOnly'>): string | string[] {
  return maskOnly ? 'no one' : hosts.length > 0 ? hosts : 'every command';
}

/** Whether the new rules allow anything that the old ones do not. */
export function loosens(before: Secret, after: Secret): boolean {
  return (
    (before.hosts.length > 0 && after.hosts.length === 0) ||
    // A first host counts too: an agent that has no shell can then send the value there.
    after.hosts.some((host) => !before.hosts.some((bound) => coversEntry(bound, host))) ||
    (after.expiresAt ?? Infinity) > (before.expiresAt ?? Infinity) ||
    (before.askEachUse && !after.askEachUse) ||
    (before.maskOnly && !after.maskOnly) ||
    (after.listed && !before.listed) ||
    after.username !== before.username
  );
}
