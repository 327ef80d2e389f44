import type { Pack } from '../../packs/pack.ts';
import type { Core } from '../core/core.ts';
import type { Feature } from '../core/feature.ts';
import type { Secrets } from '../core/secrets.ts';
import type { Migration } from '../core/store.ts';
import { Catalog } from './catalog.ts';
import { configRoutes } from './config-routes.ts';
import { hostedName, type Shelves, type ToolHost } from './hosted.ts';
import { Pins, pinsMigration } from './pins.ts';
import { Registry } from './registry.ts';
import { heldToolRoutes, serverRoutes } from './routes.ts';
import { serversMigration } from './saved-servers.ts';
import { CALLBACK_PATH, signInCallback, signInRoutes } from './sign-in-routes.ts';
import type { Call, Tool, Toolbox } from './toolbox.ts';

export type { Call, CallOutcome, Tool, Toolbox } from './toolbox.ts';

export const toolsMigrations: Migration[] = [serversMigration, pinsMigration];

export function createTools(
  core: Core,
  secrets: Secrets,
  packs: Pack[],
  host: () => ToolHost,
): Feature & { toolbox: Toolbox; shelves: Shelves } {
  const catalog = new Catalog(new Pins(core.store, core.ledger), core.changes);
  const registry = new Registry(core, catalog, secrets, packs);

  function isUnchanged({ id, fingerprint }: Tool): boolean {
    const tool = catalog.find(id);
    return tool?.fingerprint === fingerprint && tool.obstacle !== 'held' && tool.obstacle !== 'needs_setup';
  }

  const toolbox: Toolbox = {
    find: (id) => catalog.find(id),
    list: () => catalog.list(),
    async wake(id) {
      await registry.find(id.slice(0, id.indexOf('/')))?.server.wake();
    },
    call(tool, args, call) {
      const guarded: Call = {
        signal: call.signal,
        maySend: () => call.maySend() && isUnchanged(tool),
        onProgress: (progress) => call.onProgress(progress),
        ask: (question) => call.ask(question),
      };
      if (hostedName.test(tool.server)) return host().call(tool, args, guarded);
      const server = registry.find(tool.server)?.server;
      if (!server) return Promise.resolve({ kind: 'unsent', detail: 'The server has been removed.' });
      return server.call(tool.name, args, guarded);
    },
  };

  return {
    toolbox,
    shelves: catalog,
    ownerRoutes(app) {
      serverRoutes(app, registry);
      configRoutes(app, registry);
      signInRoutes(app, registry);
      heldToolRoutes(app, catalog);
    },
    keylessRoutes: (app) => signInCallback(app, registry),
    start: (origins) => registry.start(origins.console + CALLBACK_PATH),
    stop: () => registry.stop(),
  };
}
