import type { Core } from '../../platform/core.ts';
import type { Feature } from '../../platform/feature.ts';
import type { HermesProfile } from '../../platform/hermes/types.ts';
import type { Secrets } from '../../platform/vault/types.ts';
import { LOANS_SHOWN, type Loans } from '../../platform/overview/contract/overview.ts';
import { UNNAMED_MARKER } from '../../platform/vault/contract/secrets.ts';
import { secretTools } from './agent-tools.ts';
import { hasExpired } from './changes.ts';
import { Commands } from './commands.ts';
import { commandGuard } from './hermes/command-guard.ts';
import { guidance } from './hermes/guidance.ts';
import { Keeper, type Secret } from '../../platform/vault/stored-secrets.ts';
import { Lending } from './lending.ts';
import { createEnvMasker } from '../../platform/vault/masking/env-masker.ts';
import { createMasker } from '../../platform/vault/masking/masker.ts';
import { ownerRoutes } from './owner-routes.ts';
import { type PublicAddress, Requests } from './requests.ts';
import { Vault } from '../../platform/vault/sealed-file.ts';
import { writeBackGuards } from './write-back.ts';

/** Secrets that an agent may use and never sees. */
export function createSecrets(
  core: Core,
  address: PublicAddress,
  profile: () => HermesProfile,
  needsSignature: () => boolean,
): Feature & Secrets {
  const vault = new Vault(core.paths.stateDir);
  const keeper = new Keeper(core, vault.slot('secrets'));
  const lending = new Lending(core, keeper);
  const commands = new Commands(lending, core);
  const requests = new Requests(core, keeper, address, needsSignature);
  const writeBack = writeBackGuards(keeper, profile);
  const tools = secretTools({ changes: core.changes, keeper, lending, requests });

  core.maskLog((line) => keeper.masker().mask(line));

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
    slot: (id) => vault.slot(id),
    mask: (text) => keeper.masker().mask(text),
    maskDeep: (value) => keeper.masker().maskDeep(value),
    maskingOf: (values, reader) =>
      createMasker(
        values.map((value) => ({
          value,
          marker: UNNAMED_MARKER,
          inParts: reader === 'owner',
          held: value.length >= (reader === 'owner' ? 4 : 8),
        })),
      ),
    envMasking: createEnvMasker,
    has: (name) => keeper.find(name) !== undefined,
    lendToSite: async (name, url, call) => ((await lending.toSite([name], url, url, call))[0] as Secret).value,
    lendToService: async (name, user) => (await lending.toService(name, user)).value,
    lendToServer: async (name, server, url) => (await lending.toServer(name, server, url)).value,
    loans,
    guardCall: writeBack.guardCall,
    hermes: {
      guards: [writeBack.inHermes, commandGuard({ keeper, commands, dataDir: core.paths.dataDir, profile })],
      topics: ['secrets'],
      guidance,
    },
    onChange: (listener) => keeper.onChange(listener),
    agentTools: { group: 'secrets', list: tools },
    ownerRoutes: (app) => ownerRoutes(app, keeper, requests),
    agentRoutes: (app) => commands.routes(app),
    guestRoutes: (app, door) => requests.routes(app, door),
    start: ({ local }) => requests.start(local),
  };
}
