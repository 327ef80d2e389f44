import type { ServerResponse } from 'node:http';
import type { PublicAddress } from '../../../platform/address/public-address.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import { LinkBudget } from './link-budget.ts';

/** A quick tunnel takes 200 requests at a time, and answers 429 to every link past that. */
const HOLDING_BELOW = 100;
const SHARED_BELOW = 150;
/** What a link may have in flight once the shared places are taken. */
const RESERVED_PER_LINK = 2;

/** Shares out a quick tunnel's places, so that no link's guests can take all of them. */
export class TunnelPlaces {
  readonly #byLink = new LinkBudget();
  #taken = 0;

  constructor(private readonly address: Pick<PublicAddress, 'status'>) {}

  /** Takes a place until the response closes, or throws `busy`. Returns whether the request may be held for news. */
  take(linkId: string, response: ServerResponse): boolean {
    if (response.closed) return false;
    const isCrowded = this.#taken >= HOLDING_BELOW && ['tunnel', 'relay-directory'].includes(this.address.status().via);
    const share = isCrowded && this.#taken >= SHARED_BELOW ? RESERVED_PER_LINK : Number.POSITIVE_INFINITY;
    const giveBack = this.#byLink.take(linkId, 1, share);
    if (!giveBack) throw new Refusal('busy', 'Too many requests are open for this link.', { retryAfterSeconds: 5 });
    this.#taken++;
    response.once('close', () => {
      this.#taken--;
      giveBack();
    });
    return !isCrowded;
  }
}
