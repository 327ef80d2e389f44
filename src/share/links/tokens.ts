import type { Core } from '../../core/core.ts';
import { sameKey } from '../../core/keys.ts';
import type { LinkRow, LinkTable } from './link-table.ts';

export interface Tokens {
  of(link: LinkRow): string;
  linkOf(token: string): LinkRow | undefined;
}

/** A token is a link's id and a signature, so the database alone gives none away. */
export function createTokens(core: Core, table: LinkTable): Tokens {
  const of = ({ id, tokenEpoch }: LinkRow): string => `${id}.${core.sign('link-token', `${id} ${tokenEpoch}`)}`;
  return {
    of,
    linkOf(token) {
      const link = table.find(token.split('.', 1)[0] as string);
      return link && sameKey(token, of(link)) ? link : undefined;
    },
  };
}
