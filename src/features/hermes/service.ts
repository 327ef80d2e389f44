import { serve } from '../../platform/doors/serve.ts';
import type { Feature } from '../../platform/feature.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Servers } from '../servers/api.ts';
import { pluginRoutes } from './contract/routes.ts';
import { LentTools } from './lent-tools.ts';
import { ownerGuard } from './owner-guard.ts';
import { createOwnerView } from './owner-view.ts';

export function createFeature(platform: Platform<'hermes' | 'overview'>, { servers }: { servers: Servers }): Feature {
  let lent: LentTools | undefined;
  const problems = (): string[] => lent?.problems() ?? [];
  const view = createOwnerView(platform, { problems, held: () => lent?.held() ?? [] });
  return {
    guards: [ownerGuard(platform.paths)],
    hermes: {
      commands: view.commands,
      tools: view.tools,
      topics: ['tools', 'hermes-grants'],
      granted() {
        const { grants = [], pins } = lent?.forManifest() ?? {};
        // A server is pinned as soon as a process reports it, so one with no pins is Sharelet's own or was never seen.
        return { grants, pins: { ...pins, '*': 'any' } };
      },
      async open(home) {
        const tools = new LentTools(platform, home, servers.sources, platform.hermes.processes);
        await tools.refresh();
        lent = tools;
        servers.setHost(tools);
      },
    },
    findings: () => problems().map((problem) => ({ problem, remedy: "Correct it in Hermes's config.yaml." })),
    agentRoutes(app) {
      view.routes(app);
      serve(app, pluginRoutes.inventory, async ({ body }) => {
        await lent?.take(body);
        return {};
      });
    },
    stop: () => lent?.stop(),
  };
}
