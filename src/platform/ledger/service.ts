import { z } from 'zod';
import type { Core } from '../core.ts';
import { signalOf } from '../doors/http.ts';
import { serve } from '../doors/serve.ts';
import type { Feature } from '../feature.ts';
import type { LedgerEntry } from './contract/ledger.ts';
import { ledgerRoutes } from './contract/routes.ts';
import type { EntryCheck } from './ledger.ts';
import { verifyLedger } from './verify.ts';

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
      serve(app, ledgerRoutes.list, ({ query }) =>
        page.all(query.before, query.limit).map(({ seq, entry }) => entryOf(seq, entry)),
      );
      serve(app, ledgerRoutes.head, async () => {
        const head = core.ledger.head();
        await core.store.durable();
        return head;
      });
      serve(app, ledgerRoutes.verify, ({ query }, reply) =>
        verifyLedger(core, { check: newCheck(), against: query, signal: signalOf(reply) }),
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
