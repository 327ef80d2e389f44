import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { holdUntil } from '../hold.ts';
import { bearerOf, createHttpServer, isLoopbackHost, wasForwarded } from './http.ts';
import { version } from '../system/install.ts';
import { sameKey } from '../system/keys.ts';
import { isLoosening, loosensNothing } from './loosening.ts';
import { servePage } from './pages.ts';
import { proofOfService, type ServiceRecord } from './service-record.ts';
import { Refusal } from '../contract/errors.ts';
import { limits } from '../contract/limits.ts';
import type { ServiceStatus } from './contract/status.ts';
import type { OwnerEntry } from './owner-entry.ts';

export interface OwnerDoorOptions {
  core: Core;
  features: Feature[];
  entry: OwnerEntry;
  record: ServiceRecord;
  requestStop(): void;
}

/** The console's listener: its page, and the API that it and the CLI call. */
export function createOwnerDoor(options: OwnerDoorOptions): FastifyInstance {
  const { core, features, entry, record } = options;
  const app = createHttpServer(core.log);
  app.addHook('onRequest', async (request) => refuseOtherSites(request));
  servePage(app, { page: 'console', route: '/' });

  app.get('/api/proof', (request) => {
    const { challenge } = z.object({ challenge: z.string() }).parse(request.query);
    return { proof: proofOfService(record, challenge) };
  });
  app.post('/api/sessions', (request) => {
    const { ticket } = z.object({ ticket: z.string() }).parse(request.body);
    return { session: entry.redeem(ticket) };
  });
  for (const feature of features) feature.keylessRoutes?.(app);

  app.register(async (api) => ownerApi(api, options), { prefix: '/api' });
  return app;
}

/** Every route that needs the owner's key. */
export function ownerApi(api: FastifyInstance, options: OwnerDoorOptions): void {
  const { features, entry, record } = options;
  api.addHook('onRequest', async (request) => {
    const key = bearerOf(request);
    if (!sameKey(key, record.key) && !entry.isSession(key)) {
      throw new Refusal('unauthorized', 'Only the owner may do this. Run "sharelet open" to enter the console.');
    }
  });
  api.addHook('preHandler', async (request) => {
    if (isLoosening(request)) for (const feature of features) await feature.guardLoosening?.(request);
  });
  serviceRoutes(api, options);
  for (const feature of features) feature.ownerRoutes?.(api);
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

function serviceRoutes(api: FastifyInstance, { core, entry, record, requestStop }: OwnerDoorOptions): void {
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
