import { z } from 'zod';
import { route, typed } from '../../contract/route.ts';
import type { LedgerEntry, LedgerHead, LedgerVerdict } from './ledger.ts';

export const ledgerRoutes = {
  list: route('GET', '/ledger', {
    query: z.object({
      before: z.coerce.number().int().default(Number.MAX_SAFE_INTEGER),
      limit: z.coerce.number().int().min(1).max(1000).default(50),
    }),
    reply: typed<LedgerEntry[]>(),
    topics: ['ledger'],
  }),
  head: route('GET', '/ledger/head', { reply: typed<LedgerHead>(), topics: ['ledger'] }),
  /** The query is an earlier head, which the ledger must still contain. */
  verify: route('GET', '/ledger/verdict', {
    query: z.object({ seq: z.coerce.number().int().min(0).default(0), hash: z.string().default('') }),
    reply: typed<LedgerVerdict>(),
  }),
};
