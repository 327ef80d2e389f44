import { mkdirSync } from 'node:fs';
import { imagesPack } from '../../../packs/images/pack.ts';
import type { Pack } from '../../../packs/pack.ts';
import { pdfPack } from '../../../packs/pdf/pack.ts';
import { textPack } from '../../../packs/text/pack.ts';
import { messageOf } from '../../platform/contract/errors.ts';
import type { JsonObject } from '../../platform/contract/json.ts';
import type { Feature } from '../../platform/feature.ts';
import type { Platform } from '../../platform/platform.ts';
import { removeTree } from '../../platform/system/remove-tree.ts';
import type { Servers } from './api.ts';
import { Catalog } from './catalog.ts';
import { configRoutes } from './config-routes.ts';
import { sandboxesIn } from './confine/folders.ts';
import { servers } from './contract/routes.ts';
import { findingsOf } from './findings.ts';
import { type HostedServer, hostedName, type ToolHost } from './hosted.ts';
import { hider, identityOf, launchDigest } from './identity.ts';
import type { Launch } from './launch.ts';
import { Pins } from './pins.ts';
import type { ServerPool } from './pool.ts';
import { Registry } from './registry.ts';
import { heldToolRoutes, serverRoutes, signInCallback } from './routes.ts';
import type { Call, CallOutcome, Tool, Toolbox } from './toolbox.ts';

const noHost: ToolHost = {
  refresh: async () => {},
  call: async () => ({ kind: 'unsent', detail: 'Hermes is not running.' }),
};

export function createFeature(platform: Platform<'vault'>): Feature & { api: Servers } {
  const packs: Pack[] = [textPack, pdfPack, imagesPack].map((pack) => ({ ...pack }));
  let toolHost = noHost;
  const host = (): ToolHost => toolHost;
  const catalog = new Catalog(new Pins(platform.store, platform.ledger), platform.changes, launchDigest(platform.sign));
  const registry = new Registry(platform, catalog, platform.vault, packs, host);

  function isUnchanged({ id, fingerprint }: Tool): boolean {
    const tool = catalog.find(id);
    return tool?.fingerprint === fingerprint && tool.obstacle !== 'held' && tool.obstacle !== 'needs_setup';
  }

  /** A confined copy is called past Hermes, so its grant is checked here. */
  async function callHosted(pool: ServerPool, tool: Tool, args: JsonObject, call: Call): Promise<CallOutcome> {
    try {
      await host().refresh();
    } catch (error) {
      return { kind: 'unsent', detail: messageOf(error) };
    }
    return pool.call(tool, args, { ...call, maySend: () => call.maySend() && registry.poolOf(tool.server) === pool });
  }

  const toolbox: Toolbox = {
    find: (id) => catalog.find(id),
    list: () => catalog.list(),
    setScopes: (scopes) => registry.setScopes(scopes),
    survey: async (tool) => registry.poolOf(tool.server)?.assess(),
    recheck: (toolId) => void registry.poolOf(toolId.slice(0, toolId.indexOf('/')))?.confirmListing(),
    holdOf: (tool, scope) => registry.poolOf(tool.server)?.assessment.holdOf(scope),
    reachOf(tool, scope) {
      const pool = registry.poolOf(tool.server);
      return pool ? pool.assessment.reachOf(scope) : { kind: hostedName.test(tool.server) ? 'hermes' : 'bundled' };
    },
    isReady: (tool, guest) =>
      tool.availability === 'ready' && (registry.poolOf(tool.server)?.isReadyFor(guest) ?? true),
    async takeTurn(tool, guest, signal) {
      const pool = registry.poolOf(tool.server);
      if (pool) return pool.takeTurn(guest, signal);
      const pack = registry.packOf(tool.server);
      await pack?.wake(signal);
      return { masking: pack?.masking, end() {} };
    },
    call(tool, args, call) {
      const guarded: Call = {
        guest: call.guest,
        signal: call.signal,
        maySend: () => call.maySend() && isUnchanged(tool),
        onProgress: (progress) => call.onProgress(progress),
        ask: (question) => call.ask(question),
      };
      const pool = registry.poolOf(tool.server);
      if (pool)
        return hostedName.test(tool.server) ? callHosted(pool, tool, args, guarded) : pool.call(tool, args, guarded);
      if (tool.server.startsWith('hermes-plugin:')) return host().call(tool, args, guarded);
      const pack = registry.packOf(tool.server);
      if (!pack) return Promise.resolve({ kind: 'unsent', detail: 'The server has been removed.' });
      return pack.call(tool.name, args, guarded);
    },
  };

  return {
    api: {
      toolbox,
      sources: Object.assign(catalog, {
        setHosted: (servers: Map<string, HostedServer>) => registry.setHosted(servers),
        identityOf: (launch: Launch) => identityOf(launch, hider(registry.planner.digest)),
      }),
      setHost(given) {
        toolHost = given;
      },
      setUpPack(name, setup) {
        Object.assign(packs.find((pack) => pack.name === name) as Pack, setup);
        platform.changes.emit('packs');
      },
    },
    async prepare() {
      // What the last process left, if it was killed.
      await removeTree(sandboxesIn(platform.paths));
      // A server can be given this folder before any link has made it.
      mkdirSync(platform.paths.runs, { recursive: true, mode: 0o700 });
      await registry.loadSaved();
    },
    findings: () => findingsOf(registry),
    ownerRoutes(app) {
      serverRoutes(app, registry);
      configRoutes(app, registry);
      heldToolRoutes(app, catalog);
    },
    keylessRoutes: (app) => signInCallback(app, registry),
    start(origins) {
      announceHeldTools(platform, toolbox);
      registry.start(origins.console + servers.signInCallback.path);
      for (const { id, obstacle } of toolbox.list()) if (obstacle === 'held') toolbox.recheck(id);
    },
    stop: () => registry.stop(),
  };
}

/** Tells the owner of each changed definition once. */
function announceHeldTools({ changes, notices }: Platform, toolbox: Toolbox): void {
  const announced = new Set<string>();
  changes.on('tools', () => {
    for (const { obstacle, fingerprint, server } of toolbox.list()) {
      if (obstacle !== 'held' || announced.has(fingerprint)) continue;
      announced.add(fingerprint);
      notices.emit('notice', { kind: 'held', text: `A tool of ${server} has changed, and is held for your review.` });
    }
  });
}
