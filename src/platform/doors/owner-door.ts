import { finished } from 'node:stream';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Refusal } from '../contract/errors.ts';
import { limits } from '../contract/limits.ts';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { holdUntil } from '../hold.ts';
import { version } from '../system/install.ts';
import { sameKey } from '../system/keys.ts';
import { serviceRoutes } from './contract/routes.ts';
import { bearerOf, createHttpServer, isDirect } from './http.ts';
import { isLoosening, refuseUnsignable } from './loosening.ts';
import type { OwnerEntry } from './owner-entry.ts';
import { serve } from './serve.ts';
import { servePage } from './serve-page.ts';
import { proofOfService, type ServiceRecord } from './service-record.ts';

export interface OwnerDoorOptions {
  core: Core;
  entry: OwnerEntry;
  record: ServiceRecord;
  guardLoosening(request: FastifyRequest): Promise<void>;
}

/** An app for the console's listener, with these features' routes behind the owner's key. */
export function createOwnerDoor(options: OwnerDoorOptions, features: readonly Feature[]): FastifyInstance {
  const { core, entry, record, guardLoosening } = options;
  const app = createHttpServer(core.log);
  app.addHook('onRequest', async (request) => refuseOtherSites(request));
  for (const feature of features) feature.keylessRoutes?.(app);

  async function ownerApi(api: FastifyInstance): Promise<void> {
    api.addHook('onRoute', refuseUnsignable);
    api.addHook('onRequest', async (request) => {
      const key = bearerOf(request);
      if (!sameKey(key, record.key) && !entry.isSession(key)) {
        throw new Refusal('unauthorized', 'Only the owner may do this. Run "sharelet open" to enter the console.');
      }
    });
    api.addHook('preHandler', async (request, reply) => {
      if (isLoosening(request)) await guardLoosening(request);
      else if (request.method !== 'GET') {
        const lent = core.reserve.lend();
        finished(reply.raw, () => core.reserve.takeBack());
        await lent;
      }
    });
    for (const feature of features) feature.ownerRoutes?.(api);
  }
  app.register(ownerApi, { prefix: '/api' });
  return app;
}

/** The console's page, the ways into it, and the routes about the service itself. */
export function ownerEntrance({ core, entry, record }: OwnerDoorOptions, requestStop: () => void): Feature {
  return {
    keylessRoutes(app) {
      servePage(app, { page: 'console', route: '/' });
      async function keylessApi(api: FastifyInstance): Promise<void> {
        serve(api, serviceRoutes.proof, ({ query }) => ({ proof: proofOfService(record, query.challenge) }));
        serve(api, serviceRoutes.newSession, ({ body }) => ({ session: entry.redeem(body.ticket) }));
      }
      app.register(keylessApi, { prefix: '/api' });
    },
    ownerRoutes(api) {
      serve(api, serviceRoutes.status, () => ({
        version,
        pid: record.pid,
        dataDir: core.paths.dataDir,
        entryFile: entry.file,
        console: record.origins.console,
        guest: record.origins.guest,
      }));
      serve(api, serviceRoutes.newTicket, () => ({ url: entry.issueAddress() }));
      serve(api, serviceRoutes.stop, (_request, reply) => {
        reply.raw.once('finish', requestStop);
        return { stopping: true };
      });
      serve(api, serviceRoutes.changes, async ({ query: { since } }) => {
        if (core.changes.since(since).version === since) {
          await holdUntil((wake) => core.changes.on('*', wake), limits.heldRequestSeconds * 1000);
        }
        return core.changes.since(since);
      });
    },
  };
}

function refuseOtherSites(request: FastifyRequest): void {
  if (!isDirect(request)) {
    throw new Refusal('wrong_host', 'The console answers only on this computer.');
  }
  const { origin } = request.headers;
  if (origin !== undefined && origin !== `http://${request.host}`) {
    throw new Refusal('forbidden', 'Pages of other sites may not call the console.');
  }
}
