import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Refusal } from '../contract/errors.ts';
import { limits } from '../contract/limits.ts';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { holdUntil } from '../hold.ts';
import { version } from '../system/install.ts';
import { sameKey } from '../system/keys.ts';
import type { ServiceStatus } from './contract/status.ts';
import { bearerOf, createHttpServer, isLoopbackHost, wasForwarded } from './http.ts';
import { isLoosening, loosensNothing } from './loosening.ts';
import type { OwnerEntry } from './owner-entry.ts';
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
    api.addHook('onRequest', async (request) => {
      const key = bearerOf(request);
      if (!sameKey(key, record.key) && !entry.isSession(key)) {
        throw new Refusal('unauthorized', 'Only the owner may do this. Run "sharelet open" to enter the console.');
      }
    });
    api.addHook('preHandler', async (request) => {
      if (isLoosening(request)) await guardLoosening(request);
    });
    for (const feature of features) feature.ownerRoutes?.(api);
  }
  app.register(ownerApi, { prefix: '/api' });
  return app;
}

/** The console's page, the ways into it, and the routes about the service itself. */
export function ownerEntrance(options: OwnerDoorOptions, requestStop: () => void): Feature {
  return {
    keylessRoutes(app) {
      servePage(app, { page: 'console', route: '/' });
      app.get('/api/proof', (request) => {
        const { challenge } = z.object({ challenge: z.string() }).parse(request.query);
        return { proof: proofOfService(options.record, challenge) };
      });
      app.post('/api/sessions', (request) => {
        const { ticket } = z.object({ ticket: z.string() }).parse(request.body);
        return { session: options.entry.redeem(ticket) };
      });
    },
    ownerRoutes: (api) => serviceRoutes(api, options, requestStop),
  };
}

function refuseOtherSites(request: FastifyRequest): void {
  if (!isLoopbackHost(request.host) || wasForwarded(request)) {
    throw new Refusal('wrong_host', 'The console answers only on this computer.');
  }
  const { origin } = request.headers;
  if (origin !== undefined && origin !== `http://${request.host}`) {
    throw new Refusal('forbidden', 'Pages of other sites may not call the console.');
  }
}

function serviceRoutes(api: FastifyInstance, { core, entry, record }: OwnerDoorOptions, requestStop: () => void): void {
  api.get(
    '/status',
    (): ServiceStatus => ({
      version,
      pid: record.pid,
      dataDir: core.paths.dataDir,
      entryFile: entry.file,
      console: record.origins.console,
      guest: record.origins.guest,
    }),
  );
  api.post('/tickets', loosensNothing, () => ({ url: entry.issueAddress() }));
  api.post('/stop', loosensNothing, (_request, reply) => {
    reply.raw.once('finish', requestStop);
    return { stopping: true };
  });
  api.get('/changes', async (request) => {
    const { since } = z.object({ since: z.coerce.number().default(-1) }).parse(request.query);
    if (core.changes.since(since).version === since) {
      await holdUntil((wake) => core.changes.on('*', wake), limits.heldRequestSeconds * 1000);
    }
    return core.changes.since(since);
  });
}
