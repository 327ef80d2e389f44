import { LRUCache } from 'lru-cache';
import type { Platform } from '../../../platform/platform.ts';
import { sameKey } from '../../../platform/system/keys.ts';
import type { LinkRow, LinkTable } from './link-table.ts';

export interface Tokens {
  of(link: LinkRow): string;
  /** For the owner's trial of a link, which is good only on this computer. */
  forTrial(link: LinkRow): string;
  linkOf(token: string): { link: LinkRow; isTrial: boolean } | undefined;
}

/** A token is a link's id and a signature, so the database alone gives none away. */
export function createTokens(platform: Platform, table: LinkTable): Tokens {
  const signedFor =
    (purpose: string) =>
    ({ id, tokenEpoch }: LinkRow): string =>
      `${id}.${platform.sign(purpose, `${id} ${tokenEpoch}`)}`;
  const [of, forTrial] = [signedFor('link-token'), signedFor('trial-token')];
  // Every request brings a token, so those of busy links are signed once.
  const signed = new LRUCache<string, string>({ max: 1000 });
  return {
    of,
    forTrial,
    linkOf(token) {
      const link = table.find(token.split('.', 1)[0] as string);
      if (!link) return undefined;
      const key = `${link.id} ${link.tokenEpoch}`;
      if (!signed.has(key)) signed.set(key, of(link));
      if (sameKey(token, signed.get(key) as string)) return { link, isTrial: false };
      return sameKey(token, forTrial(link)) ? { link, isTrial: true } : undefined;
    },
  };
}
