import type { AgentTool } from '../../platform/calls/agent-tool.ts';
import { serve } from '../../platform/doors/serve.ts';
import type { Feature } from '../../platform/feature.ts';
import type { Platform } from '../../platform/platform.ts';
import { builtPath } from '../../platform/system/install.ts';
import { Browsers } from './browsers.ts';
import { Connections } from './connections.ts';
import { ownerRoutes as routes } from './contract/routes.ts';
import { extensionOrigin, type TabsStatus } from './contract/tabs.ts';
import { socketPath } from './contract/wire.ts';
import { LentTabs } from './lent-tabs.ts';
import { createRules, type Rules } from './rules/index.ts';
import { UploadFolders } from './upload-folders.ts';

/** Pairs browsers, and carries agents' commands to the extension in each. */
export function createFeature(platform: Platform<'vault' | 'address' | 'hermes'>): Feature {
  const browsers = new Browsers(platform);
  const folders = new UploadFolders(platform);
  const lent = new LentTabs(platform);
  const connections = new Connections(platform, browsers, (id) => ({
    ping() {},
    rules: (report) => rules.reported(id, report),
    lent: ({ loans, change }) => lent.report(id, loans, change),
  }));
  /** Absent until a browser is paired or about to be. An agent that names its own hosts loads this feature too. */
  let tools: AgentTool[] | undefined;
  let address = '';
  const rules: Rules = createRules(platform, {
    browsers,
    connections,
    toolNames: () => tools?.map(({ name }) => name) ?? [],
  });

  async function loadTools(): Promise<void> {
    const { createTools } = await import('./tools/index.ts');
    tools ??= createTools(platform, browsers, connections, folders);
  }

  const isPaired = (): boolean => browsers.list().length > 0;
  const connectedIds = (): string[] => browsers.list().flatMap(({ id }) => (connections.get(id) ? id : []));

  function status(): TabsStatus {
    return {
      extensionFolder: builtPath('extension'),
      address,
      browsers: browsers.list().map((browser) => ({
        ...browser,
        connectedAt: connections.get(browser.id)?.connectedAt,
        chosen: browsers.chosen() === browser.id,
      })),
      uploadFolders: folders.list(),
    };
  }

  return {
    async prepare() {
      await rules.prepare();
      if (isPaired()) await loadTools();
    },
    start(origins) {
      address = origins.console;
      rules.start(origins);
    },
    stop: () => connections.close(),
    loans: () => lent.summary(connectedIds()),
    findings() {
      if (!isPaired() || connectedIds().length > 0) return [];
      const remedy = `Start one, and check that the extension's options name ${address}.`;
      return [{ problem: 'No paired browser is connected.', remedy }];
    },
    agentTools: () => (tools && isPaired() ? tools : []),
    sockets: {
      [socketPath]: {
        admit(request) {
          // A web page cannot set its Origin. Any other program can, and then fails the handshake.
          if (!tools || request.headers.origin !== extensionOrigin) throw new Error('Not a paired extension.');
          return (socket) => connections.accept(socket);
        },
      },
    },
    guards: rules.guards,
    agentRoutes: rules.agentRoutes,
    ownerRoutes(app) {
      rules.ownerRoutes(app);
      serve(app, routes.status, status);
      serve(app, routes.startPairing, async () => {
        await loadTools();
        return { address, ...browsers.startPairing() };
      });
      serve(app, routes.choose, ({ params }) => browsers.choose(params.id).then(status), {
        describe: ({ params }) => ({ name: browsers.get(params.id).name }),
      });
      serve(app, routes.unpair, async ({ params: { id } }) => {
        await browsers.remove(id);
        connections.drop(id);
        return status();
      });
      serve(app, routes.addUploadFolder, ({ body }) => folders.add(body.folder).then(status));
      serve(app, routes.removeUploadFolder, ({ query }) => folders.remove(query.folder).then(status));
    },
  };
}
