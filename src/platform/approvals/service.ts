import { z } from 'zod';
import { limits } from '../contract/limits.ts';
import type { Core } from '../core.ts';
import { signalOf } from '../doors/http.ts';
import { loosensNothing } from '../doors/loosening.ts';
import type { Feature } from '../feature.ts';
import { decisionSchema } from './decision.ts';

type ById = { Params: { id: string } };

const pageSchema = z.object({
  show: z.enum(['pending', 'settled']).default('pending'),
  before: z.string().optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
});

const waitSchema = z.object({ wait: z.coerce.number().min(0).default(0) });

/** The owner's side of the inbox. */
export function createApprovals({ inbox, agents, changes, notices, log }: Core): Feature {
  let timer: NodeJS.Timeout | undefined;
  const sweep = (): Promise<void> =>
    inbox.sweep((askerId) => agents.isRevoked(askerId)).catch((err) => log.error({ err }, 'requests were not swept'));

  let announced = new Set<string>();
  function announce(): void {
    const pending = inbox.pending();
    for (const { id, title, asker } of pending) {
      if (!announced.has(id))
        notices.emit('notice', { kind: 'request', text: `${asker.name}: ${title}`, approvalId: id });
    }
    announced = new Set(pending.map(({ id }) => id));
  }

  return {
    async prepare() {
      await inbox.failInterrupted();
      await sweep();
    },
    ownerRoutes(app) {
      app.get('/approvals', ({ query }) => {
        const { show, before, limit } = pageSchema.parse(query);
        return show === 'pending' ? inbox.pending() : inbox.settled(limit, before);
      });
      app.get<ById>('/approvals/:id', async ({ params, query }, reply) => {
        // Held while the request is being carried out.
        const seconds = Math.min(waitSchema.parse(query).wait, limits.heldRequestSeconds);
        if (seconds > 0) await inbox.outlast(params.id, 'running', seconds * 1000, signalOf(reply));
        return inbox.get(params.id);
      });
      app.post<ById>('/approvals/:id/approve', ({ params, body }) =>
        inbox.approve(params.id, decisionSchema.parse(body)),
      );
      app.post<ById>('/approvals/:id/deny', loosensNothing, ({ params }) => inbox.deny(params.id));
    },
    start() {
      announced = new Set(inbox.pending().map(({ id }) => id));
      changes.on('approvals', announce);
      changes.on('agents', sweep);
      timer = setInterval(sweep, 1000);
    },
    stop: () => clearInterval(timer),
  };
}
