import { Refusal } from '../contract/errors.ts';
import type { Core } from '../core.ts';
import { openNameList } from '../doors/name-list.ts';
import { serve } from '../doors/serve.ts';
import type { Feature } from '../feature.ts';
import { builtPath } from '../system/install.ts';
import { agentRoutes, featuresOff } from './contract/routes.ts';

/** The owner's say over which agents may call, and which groups of tools they are offered. */
export function createAgents(core: Core, groups: string[]): Feature & { isOff(group: string): boolean } {
  const { agents, paths } = core;
  const off = openNameList(core, featuresOff, (group) => {
    if (groups.includes(group)) return;
    throw new Refusal('invalid_request', `There is no feature named "${group}". There are: ${groups.join(', ')}.`);
  });
  return {
    isOff: (group) => off.names().includes(group),
    ownerRoutes(app) {
      off.routes(app);
      serve(app, agentRoutes.setup, () => ({
        // Desktop programs start servers with a bare PATH, so nothing is left for it to find.
        command: process.execPath,
        args: [builtPath('cli.js'), 'mcp', '--data-dir', paths.dataDir],
        features: groups,
      }));
      serve(app, agentRoutes.list, () => agents.list());
      serve(app, agentRoutes.revoke, ({ params }) => agents.revoke(params.id).then(() => agents.list()));
      serve(app, agentRoutes.restore, ({ params }) => agents.restore(params.id).then(() => agents.list()), {
        describe: ({ params }) => ({ agent: agents.nameOf(params.id) }),
      });
    },
  };
}
