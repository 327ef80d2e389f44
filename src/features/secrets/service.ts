import type { Feature } from '../../platform/feature.ts';
import type { HermesProfile } from '../../platform/hermes/types.ts';
import { LOANS_SHOWN, type Loans } from '../../platform/overview/contract/overview.ts';
import type { Platform } from '../../platform/platform.ts';
import { hasExpired, type Secret } from '../../platform/vault/stored-secrets.ts';
import { secretTools } from './agent-tools.ts';
import { Commands } from './commands.ts';
import { commandGuard } from './hermes/command-guard.ts';
import { guidance } from './hermes/guidance.ts';
import { Lending } from './lending.ts';
import { ownerRoutes } from './owner-routes.ts';
import { Requests } from './requests.ts';
import { writeBackGuards } from './write-back.ts';

export function createFeature(
  platform: Platform<'approvals' | 'secretStore' | 'address' | 'passkeys' | 'hermes'>,
): Feature {
  const { secrets: keeper, setLender } = platform.secretStore;
  const profile = (): HermesProfile => platform.hermes;
  const lending = new Lending(platform, keeper);
  const commands = new Commands(lending, platform);
  const requests = new Requests(platform, keeper, platform.address, platform.passkeys.needsSignature);
  const writeBack = writeBackGuards(keeper, profile);
  const tools = secretTools({ changes: platform.changes, keeper, lending, requests });

  setLender({
    lendToSite: async (name, url, call) => ((await lending.toSite([name], url, url, call))[0] as Secret).value,
    lendToService: async (name, user) => (await lending.toService(name, user)).value,
    lendToServer: async (name, server, url) => (await lending.toServer(name, server, url)).value,
  });

  function loans(): Loans {
    const lent = keeper.all().filter((secret) => !secret.maskOnly && !hasExpired(secret));
    const newest = lent.sort((a, b) => b.setAt - a.setAt).slice(0, LOANS_SHOWN);
    return {
      kind: 'secret',
      count: lent.length,
      newest: newest.map(({ name, expiresAt }) => ({ name, until: expiresAt ?? undefined, page: ['secrets'] })),
    };
  }

  return {
    loans,
    guardCall: writeBack.guardCall,
    hermes: {
      guards: [writeBack.inHermes, commandGuard({ keeper, commands, dataDir: platform.paths.dataDir, profile })],
      topics: ['secrets'],
      guidance,
    },
    agentTools: tools,
    ownerRoutes: (app) => ownerRoutes(app, keeper, requests),
    agentRoutes: (app) => commands.routes(app),
    guestRoutes: (app, door) => requests.routes(app, door),
    start: ({ local }) => requests.start(local),
  };
}
