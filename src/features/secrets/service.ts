import type { Feature } from '../../platform/feature.ts';
import { LOANS_SHOWN, type Loans } from '../../platform/overview/contract/overview.ts';
import type { Platform } from '../../platform/platform.ts';
import { secretTools } from './agent-tools.ts';
import { Commands } from './commands.ts';
import { hasExpired } from './contract/secrets.ts';
import { serveEntryPage } from './entry-routes.ts';
import { commandGuard } from './hermes/command-guard.ts';
import { guidance } from './hermes/guidance.ts';
import { placementRoutes } from './hermes/placement.ts';
import { Lending } from './lending.ts';
import { ownerRoutes } from './owner-routes.ts';
import { Requests } from './requests.ts';
import type { Secret } from './rules.ts';
import { Secrets } from './secrets.ts';
import { writeBackGuard } from './write-back.ts';

export function createFeature(
  platform: Platform<'approvals' | 'secretStore' | 'address' | 'passkeys' | 'hermes'>,
): Feature {
  const secrets = new Secrets(platform);
  const profile = platform.hermes;
  const lending = new Lending(platform, secrets);
  const commands = new Commands(lending, platform);
  const requests = new Requests(platform, secrets);
  const tools = secretTools({ changes: platform.changes, secrets, lending, requests });

  platform.secretStore.setLender({
    lendToSite: async (name, url, call) => ((await lending.toSite([name], url, url, call))[0] as Secret).value,
    lendToService: async (name, user) => (await lending.toService(name, user)).value,
    lendToServer: async (name, server, url) => (await lending.toServer(name, server, url)).value,
  });

  function loans(): Loans {
    const lent = secrets.all().filter((secret) => !secret.maskOnly && !hasExpired(secret));
    const newest = lent.sort((a, b) => b.setAt - a.setAt).slice(0, LOANS_SHOWN);
    return {
      kind: 'secret',
      heading: 'Secrets',
      count: lent.length,
      newest: newest.map(({ name, expiresAt }) => ({ name, until: expiresAt ?? undefined, page: ['secrets'] })),
    };
  }

  return {
    loans,
    guards: [
      writeBackGuard(secrets, profile),
      commandGuard({ secrets, commands, dataDir: platform.paths.dataDir, profile }),
    ],
    hermes: { guidance },
    agentTools: tools,
    ownerRoutes: (app) => ownerRoutes(app, secrets, requests),
    agentRoutes(app) {
      commands.routes(app);
      placementRoutes(app);
    },
    guestRoutes: (app, door) => serveEntryPage(app, door, requests),
    start: ({ local }) => requests.start(local),
    stop: () => secrets.stop(),
  };
}
