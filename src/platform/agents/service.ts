import { Refusal } from '../contract/errors.ts';
import type { Core } from '../core.ts';
import { describedBy, loosensNothing } from '../doors/loosening.ts';
import { openNameList } from '../doors/name-list.ts';
import type { Feature } from '../feature.ts';
import { builtPath } from '../system/install.ts';
import type { AgentSetup } from './contract/agents.ts';

type ById = { Params: { id: string } };

/** The owner's say over which agents may call, and which groups of tools they are offered. */
export function createAgents(core: Core, groups: string[]): Feature & { isOff(group: string): boolean } {
  const { agents, paths } = core;
  const off = openNameList(core, {
    name: 'features-off',
    addingLoosens: false,
    check(group) {
      if (groups.includes(group)) return;
      throw new Refusal('invalid_request', `There is no feature named "${group}". There are: ${groups.join(', ')}.`);
    },
  });
  return {
    isOff: (group) => off.names().includes(group),
    ownerRoutes(app) {
      off.routes(app);
      app.get(
        '/agent-setup',
        (): AgentSetup => ({
          // Desktop programs start servers with a bare PATH, so nothing is left for it to find.
          command: process.execPath,
          args: [builtPath('cli.js'), 'mcp', '--data-dir', paths.dataDir],
          features: groups,
        }),
      );
      app.get('/agents', () => agents.list());
      app.post<ById>('/agents/:id/revoke', loosensNothing, async ({ params }) => {
        await agents.revoke(params.id);
        return agents.list();
      });
      const theAgent = describedBy(({ params }) => ({ agent: agents.nameOf((params as ById['Params']).id) }));
      app.post<ById>('/agents/:id/restore', theAgent, async ({ params }) => {
        await agents.restore(params.id);
        return agents.list();
      });
    },
  };
}
