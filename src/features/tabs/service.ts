import { z } from 'zod';
import { describedBy, loosensNothing } from '../../platform/doors/loosening.ts';
import type { Feature } from '../../platform/feature.ts';
import type { Platform } from '../../platform/platform.ts';
import { builtPath } from '../../platform/system/install.ts';
import { Browsers } from './browsers.ts';
import { extensionOrigin, type Pairing, type TabsStatus } from './contract/tabs.ts';
import { socketPath } from './contract/wire.ts';
import { createRules } from './rules/index.ts';
import type { Running, TabsNeeds } from './running.ts';
import { UploadFolders } from './upload-folders.ts';

const idSchema = z.object({ id: z.string() });
const folderSchema = z.object({ folder: z.string() });

export function createFeature(platform: Platform<'vault' | 'address' | 'calls'>): Feature {
  const needs: TabsNeeds = {
    secrets: platform.vault,
    publicAddress: () => platform.address.status().linkBase,
    guardCall: platform.calls.guard,
  };
  const browsers = new Browsers(platform);
  const folders = new UploadFolders(platform);
  let running: Running | undefined;
  let address = '';
  const rules = createRules(platform, {
    browsers,
    relay: () => running?.relay,
    toolNames: () => running?.tools.map(({ name }) => name) ?? [],
    publicAddress: needs.publicAddress,
  });

  async function switchOn(): Promise<void> {
    const { run } = await import('./running.ts');
    running ??= run(platform, { browsers, folders, rules, ...needs });
  }

  const connected = () => browsers.list().filter(({ id }) => running?.relay.connection(id));

  function status(): TabsStatus {
    return {
      extensionFolder: builtPath('extension'),
      address,
      browsers: browsers.list().map((browser) => ({
        ...browser,
        connectedAt: running?.relay.connection(browser.id)?.connectedAt,
        chosen: browsers.chosen() === browser.id,
      })),
      uploadFolders: folders.list(),
    };
  }

  return {
    async prepare() {
      await rules.prepare();
      if (browsers.list().length > 0) await switchOn();
    },
    start(origins) {
      address = origins.console;
      rules.start(origins);
    },
    stop: () => running?.relay.close(),
    loans: () => running?.lent.summary(connected().map(({ id }) => id)) ?? { kind: 'tab', count: 0, newest: [] },
    findings: () =>
      browsers.list().length > 0 && connected().length === 0
        ? [
            {
              problem: 'No paired browser is connected.',
              remedy: `Start one, and check that the extension's options name ${address}.`,
            },
          ]
        : [],
    agentTools: () => (running && browsers.list().length > 0 ? running.tools : []),
    sockets: {
      [socketPath](request, stream, head) {
        // A web page cannot set its Origin. Any other program can, and then fails the handshake.
        if (!running || request.headers.origin !== extensionOrigin) throw new Error('Not a paired extension.');
        running.relay.accept(request, stream, head);
      },
    },
    hermes: rules.hermes,
    agentRoutes: rules.agentRoutes,
    ownerRoutes(app) {
      rules.ownerRoutes(app);
      app.get('/tabs', status);
      app.post('/tabs/pairings', async (): Promise<Pairing> => {
        await switchOn();
        return { address, ...browsers.startPairing() };
      });
      const theBrowser = describedBy(({ params }) => ({ name: browsers.get(idSchema.parse(params).id).name }));
      app.post('/tabs/browsers/:id/choose', theBrowser, ({ params }) =>
        browsers.choose(idSchema.parse(params).id).then(status),
      );
      app.delete('/tabs/browsers/:id', loosensNothing, async ({ params }) => {
        const { id } = idSchema.parse(params);
        await browsers.remove(id);
        running?.relay.drop(id);
        return status();
      });
      app.post('/tabs/upload-folders', ({ body }) => folders.add(folderSchema.parse(body).folder).then(status));
      app.delete('/tabs/upload-folders', loosensNothing, ({ query }) =>
        folders.remove(folderSchema.parse(query).folder).then(status),
      );
    },
  };
}
