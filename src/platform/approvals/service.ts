import { limits } from '../contract/limits.ts';
import type { Core } from '../core.ts';
import { signalOf } from '../doors/http.ts';
import { serve } from '../doors/serve.ts';
import type { Feature } from '../feature.ts';
import { approvalRoutes } from './contract/routes.ts';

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
      serve(app, approvalRoutes.list, ({ query: { show, before, limit } }) =>
        show === 'pending' ? inbox.pending() : inbox.settled(limit, before),
      );
      serve(app, approvalRoutes.get, async ({ params, query }, reply) => {
        const seconds = Math.min(query.wait, limits.heldRequestSeconds);
        if (seconds > 0) await inbox.outlast(params.id, 'running', seconds * 1000, signalOf(reply));
        return inbox.get(params.id);
      });
      serve(app, approvalRoutes.approve, ({ params, body }) => inbox.approve(params.id, body));
      serve(app, approvalRoutes.deny, ({ params }) => inbox.deny(params.id));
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
