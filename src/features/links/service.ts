import type { FastifyRequest } from 'fastify';
import type { CeilingName } from '../../platform/contract/limits.ts';
import { isDirect } from '../../platform/doors/http.ts';
import { servePage } from '../../platform/doors/serve-page.ts';
import type { Feature, Origins } from '../../platform/feature.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Servers } from '../servers/api.ts';
import { shareAgentTools } from './agent-tools.ts';
import { createCeilings } from './ceilings.ts';
import { linkLimits } from './contract/limits.ts';
import { createFiles } from './files/index.ts';
import { createAdmission } from './guest/admission.ts';
import { serveLinkApi } from './guest/routes.ts';
import { guardAgainstSlowReaders } from './guest/slow-clients.ts';
import { createHousekeeping } from './housekeeping.ts';
import { openLinkTable } from './links/link-table.ts';
import { Links } from './links/links.ts';
import { reportScopes } from './links/scopes.ts';
import { createStatusOf } from './links/status.ts';
import { createTokens } from './links/tokens.ts';
import { createViews } from './links/views.ts';
import { ownerRoutes } from './owner-routes.ts';
import { openActivity } from './runs/activity.ts';
import { createConsent } from './runs/consent.ts';
import { createFixedMasking } from './runs/fixed-masking.ts';
import { openResultTable } from './runs/result-table.ts';
import { openRunTable } from './runs/run-table.ts';
import { Runner } from './runs/runner.ts';
import { openShareRequests } from './share-requests.ts';

export function createFeature(
  platform: Platform<'approvals' | 'vault' | 'address' | 'passkeys' | 'options'>,
  { servers: { toolbox } }: { servers: Servers },
): Feature {
  const { vault, address, passkeys, options } = platform;
  const givenCeilings = { execution: options.executionLimit, generation: options.generationLimit };
  let origins: Origins;
  const table = openLinkTable(platform.store);
  const ceilings = createCeilings(platform);
  const runs = openRunTable(platform.store, table, ceilings);
  const results = openResultTable(platform.store, linkLimits.storedResultBytes);
  const files = createFiles(platform);
  const tokens = createTokens(platform, table);
  const statusOf = createStatusOf(table, toolbox, platform.pause);
  const views = createViews({ table, tokens, statusOf, toolbox, address, origins: () => origins });
  const consent = createConsent(platform);
  const fixedMaskingOf = createFixedMasking(vault);
  const runner = new Runner({
    platform,
    links: table,
    runs,
    results,
    toolbox,
    statusOf,
    ceilings,
    files,
    consent,
    fixedMaskingOf,
  });
  const housekeeping = createHousekeeping({ platform, table, runs, results, files, runner, address });
  const scopes = reportScopes(platform, table, toolbox);
  const links = new Links({ platform, table, toolbox, ceilings, scopes, afterChange: housekeeping.afterChange });
  const access = { platform, table, tokens, views, statusOf, runner, results, makeRoom: guardAgainstSlowReaders() };
  const requests = openShareRequests(platform, links, toolbox);
  const agentTools = shareAgentTools({ requests, links, table, views, toolbox, ceilings, address });
  const admission = createAdmission(access, address);

  function apiBaseOf(request: FastifyRequest): string {
    const { stableApi, linkBase } = address.status();
    if (!isDirect(request) && stableApi && linkBase) return `${linkBase}/api/v1`;
    return `${isDirect(request) ? 'http' : 'https'}://${request.host}/s/api/v1`;
  }

  return {
    async prepare() {
      await runner.recover();
      for (const [name, limit] of Object.entries(givenCeilings)) {
        if (limit !== undefined) await ceilings.setByFlag(name as CeilingName, limit, passkeys.needsSignature());
      }
    },
    ownerRoutes: (app) =>
      ownerRoutes(app, { links, table, views, activity: openActivity(platform.store), ceilings, toolbox }),
    agentTools: () => agentTools,
    loans: views.loans,
    findings: ceilings.findings,
    guestRoutes(app, door) {
      servePage(app, { page: 'guest', route: '/s' });
      app.register(async (api) => serveLinkApi(api, { admission, door, apiBaseOf, files }), { prefix: '/s/api/v1' });
    },
    start(given) {
      origins = given;
      housekeeping.start();
    },
    async stop() {
      scopes.stop();
      await runner.stop();
      await housekeeping.stop();
      files.stop();
    },
  };
}
