import { Refusal } from '../contract/errors.ts';
import { ExpiringMap } from '../system/expiring-map.ts';
import { passkeyLimits } from './contract/passkeys.ts';

/** Requests that wait for a passkey. Anyone who has the owner's key can start one, so their number is limited. */
export class Waiting<T> extends ExpiringMap<T> {
  constructor() {
    super(passkeyLimits.waitSeconds);
  }

  override set(token: string, value: T): number {
    const limit = passkeyLimits.waiting;
    if (this.values().length < limit) return super.set(token, value);
    throw new Refusal('busy', `${limit} requests are already waiting for a passkey. Try again in a few minutes.`);
  }
}
