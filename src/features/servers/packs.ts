import type { Pack } from '../../../packs/pack.ts';
import type { Changes } from '../../platform/changes.ts';
import { builtPath } from '../../platform/system/install.ts';
import { hashOf } from '../../platform/system/keys.ts';
import type { Vault } from '../../platform/vault/types.ts';
import type { Catalog } from './catalog.ts';
import { serverLimits } from './contract/servers.ts';
import { type Definition, describeTool } from './definition.ts';
import { credentialsOf } from './identity.ts';
import { availabilityOf, Server } from './server.ts';

/** Lists a pack's tools at once, and returns the server that starts when one is called. */
export function servePack(pack: Pack, catalog: Catalog, changes: Changes, secrets: Vault): Server {
  const { name, ceiling } = pack;
  const listing = { identity: { pack: name }, tools: pack.tools as unknown as Definition[] };
  let startedWith: string | undefined;
  const server = new Server({
    secrets,
    hasWorked: true,
    async plan() {
      const launch = { command: process.execPath, args: [builtPath('packs', `${name}.js`)], env: pack.env?.() ?? {} };
      startedWith = hashOf(launch.env);
      const { startSeconds } = serverLimits;
      return { launch, identity: listing.identity, credentials: credentialsOf(launch), startSeconds };
    },
    onStatus(status) {
      catalog.setAvailability(name, availabilityOf(status));
      changes.emit('servers');
    },
  });

  function show(): void {
    const reason = pack.missingSetup?.();
    const tools = listing.tools.map((definition) => ({
      ...describeTool(name, listing, definition),
      ...(ceiling && { ceiling }),
      ...(reason && { shareable: false, obstacle: 'needs_setup' as const, reason }),
    }));
    catalog.showTrusted(name, tools);
  }

  show();
  if (pack.env || pack.missingSetup) {
    changes.on('packs', () => {
      if (startedWith && startedWith !== hashOf(pack.env?.() ?? {})) server.retire();
      show();
    });
  }
  return server;
}
