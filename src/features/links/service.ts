import type { ServerResponse } from 'node:http';
import type { FastifyRequest } from 'fastify';
import type { Core } from '../../platform/core.ts';
import type { Feature, Origins } from '../../platform/feature.ts';
import { isLoopbackHost, wasForwarded } from '../../platform/doors/http.ts';
import type { Secrets } from '../../platform/vault/types.ts';
import type { Migration } from '../../platform/store/store.ts';
import { limits } from '../../platform/contract/limits.ts';
import type { CeilingName } from './contract/links.ts';
import type { Toolbox } from '../servers/service.ts';
import { shareAgentTools } from './agent-tools.ts';
import { createCeilings } from './ceilings.ts';
import { createFiles, filesMigrations } from './files/index.ts';
import { GuestAccess } from './guest/access.ts';
import { guestRoutes } from './guest/routes.ts';
import { guardAgainstSlowReaders } from './guest/slow-readers.ts';
import { guardAgainstSlowSenders } from './guest/slow-senders.ts';
import { createHousekeeping } from './housekeeping.ts';
import { openLinkTable } from './links/link-table.ts';
import { Links } from './links/links.ts';
import { reportScopes } from './links/scopes.ts';
import { createStanding } from './links/standing.ts';
import { createTokens } from './links/tokens.ts';
import { createViews } from './links/views.ts';
import { linkMigrations } from './migrations.ts';
import { ownerRoutes } from './owner-routes.ts';
import type { PublicAddress } from './public-address.ts';
import { openActivity } from './runs/activity.ts';
import { createConsent } from './runs/consent.ts';
import { createFixedMasking } from './runs/fixed-masking.ts';
import { openResultTable } from './runs/result-table.ts';
import { openRunTable } from './runs/run-table.ts';
import { Runner } from './runs/runner.ts';
import { openShareDesk } from './share-requests.ts';
import { announceTroubles } from './troubles.ts';

export { requestedReach } from './share-requests.ts';

export const shareMigrations: Migration[] = [...linkMigrations, ...filesMigrations];

export interface ShareOptions {
  toolbox: Toolbox;
  secrets: Pick<Secrets, 'maskingOf'>;
  address: PublicAddress;
  /** Each one that is given replaces the saved ceiling. */
  ceilings: Record<CeilingName, number | undefined>;
  /** If so, none of those may raise one. */
  needsSignature(): boolean;
}

/** Links, their runs and their files. */
export function createShare(
  core: Core,
  { toolbox, secrets, address, ceilings: givenCeilings, needsSignature }: ShareOptions,
): Feature {
  let origins: Origins;
  const table = openLinkTable(core.store);
  const runs = openRunTable(core.store);
  const results = openResultTable(core.store, limits.storedResultBytes);
  const ceilings = createCeilings(core);
  const files = createFiles(core);
  const tokens = createTokens(core, table);
  const standingOf = createStanding(table, toolbox, core.pause);
  const views = createViews({ table, tokens, standingOf, toolbox, address, origins: () => origins });
  const consent = createConsent(core);
  const fixedMaskingOf = createFixedMasking(secrets);
  const runner = new Runner({
    core,
    links: table,
    runs,
    results,
    toolbox,
    standingOf,
    ceilings,
    files,
    consent,
    fixedMaskingOf,
  });
  const housekeeping = createHousekeeping({ core, table, results, files, runner, address });
  const scopes = reportScopes(core, table, toolbox);
  const links = new Links({ core, table, toolbox, ceilings, scopes, afterChange: housekeeping.afterChange });
  const access = { core, table, tokens, views, standingOf, runner, results, makeRoom: guardAgainstSlowReaders() };
  const desk = openShareDesk(core, links);
  const agentTools = shareAgentTools({ desk, links, table, views, toolbox, ceilings, address });
  const watchBody = guardAgainstSlowSenders();

  function apiBaseOf(request: FastifyRequest): string {
    const isDirect = isLoopbackHost(request.host) && !wasForwarded(request);
    const { stableApi, linkBase } = address.status();
    if (!isDirect && stableApi && linkBase) return `${linkBase}/api/v1`;
    return `${isDirect ? 'http' : 'https'}://${request.host}/s/api/v1`;
  }

  return {
    async prepare() {
      await runner.recover();
      for (const [name, limit] of Object.entries(givenCeilings)) {
        if (limit !== undefined) await ceilings.setByFlag(name as CeilingName, limit, needsSignature());
      }
    },
    ownerRoutes: (app) =>
      ownerRoutes(app, { links, table, views, activity: openActivity(core.store), ceilings, toolbox }),
    agentTools: { group: 'share', list: () => agentTools },
    loans: views.loans,
    findings: ceilings.findings,
    guestRoutes(app, door) {
      const admit = (token: string, response: ServerResponse): GuestAccess =>
        new GuestAccess(access, token, door, response);
      app.register(async (api) => guestRoutes(api, { admit, apiBaseOf, watchBody, files }), { prefix: '/s/api/v1' });
    },
    start(given) {
      origins = given;
      housekeeping.start();
      announceTroubles(core, toolbox, address);
    },
    async stop() {
      scopes.stop();
      await runner.stop();
      await housekeeping.stop();
      files.stop();
    },
  };
}
