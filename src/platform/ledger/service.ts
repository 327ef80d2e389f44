import { z } from 'zod';
import type { Core } from '../core.ts';
import { signalOf } from '../doors/http.ts';
import type { Feature } from '../feature.ts';
import type { LedgerEntry } from './contract/ledger.ts';
import type { EntryCheck } from './ledger.ts';
import { verifyLedger } from './verify.ts';

const pageSchema = z.object({
  before: z.coerce.number().int().default(Number.MAX_SAFE_INTEGER),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
});
const headSchema = z.object({ seq: z.coerce.number().int().min(0).default(0), hash: z.string().default('') });
const entrySchema = z.object({
  at: z.number().min(0).max(8e15),
  event: z.string(),
  actor: z.string(),
  subject: z.string(),
  facts: z.record(z.string(), z.json()).optional(),
});

/** Reading and verifying the ledger. */
export function createLedger(core: Core, newCheck: () => EntryCheck): Feature {
  const page = core.store.db.prepare<[number, number], { seq: number; entry: string }>(
    'SELECT seq, entry FROM ledger WHERE seq < ? ORDER BY seq DESC LIMIT ?',
  );
  return {
    ownerRoutes(app) {
      app.get('/ledger', ({ query }) => {
        const { before, limit } = pageSchema.parse(query);
        return page.all(before, limit).map(({ seq, entry }) => entryOf(seq, entry));
      });
      app.get('/ledger/head', async () => {
        const head = core.ledger.head();
        await core.store.durable();
        return head;
      });
      app.get('/ledger/verdict', ({ query }, reply) =>
        verifyLedger(core, { check: newCheck(), against: headSchema.parse(query), signal: signalOf(reply) }),
      );
    },
  };
}

/** A damaged entry is listed as it is stored, so that it hides none of the others. */
function entryOf(seq: number, json: string): LedgerEntry {
  try {
    return { seq, ...entrySchema.parse(JSON.parse(json)) };
  } catch {
    return { seq, at: 0, event: 'entry.unreadable', actor: '', subject: json };
  }
}
