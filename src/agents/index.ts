import type { Core } from '../core/core.ts';
import type { Feature } from '../core/feature.ts';
import { loosensNothing } from '../core/loosening.ts';

type ById = { Params: { id: string } };

/** The owner's say over which agents may call. */
export function createAgents({ agents }: Core): Feature {
  return {
    ownerRoutes(app) {
      app.get('/agents', () => agents.list());
      app.post<ById>('/agents/:id/revoke', loosensNothing, async ({ params }) => {
        await agents.revoke(params.id);
        return agents.list();
      });
      app.post<ById>('/agents/:id/restore', async ({ params }) => {
        await agents.restore(params.id);
        return agents.list();
      });
    },
  };
}
