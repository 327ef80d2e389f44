import type { Socket } from 'node:net';
import type { FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import type { AddressReply } from '../../../platform/address/contract/relay.ts';
import { presenceHeader, type RelayMode } from '../../../platform/address/relay-wire.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import { createHttpServer } from '../../../platform/doors/http.ts';
import { servePage } from '../../../platform/doors/serve-page.ts';
import { exists } from '../../../platform/system/exists.ts';
import { builtPath } from '../../../platform/system/install.ts';
import { carry } from './carry.ts';
import { Hosts, hostIdPattern } from './hosts.ts';
import { type RelayLimits, relayLimits } from './limits.ts';
import { watchVisitors } from './visitors.ts';

export interface RelayOptions {
  host: string;
  port: number;
  mode: RelayMode;
  enrolmentKey: string;
  /** Addresses or CIDR ranges whose `X-Forwarded-For` is believed. */
  proxies: string[];
  limits?: Partial<RelayLimits>;
  log: Logger;
}

export interface Relay {
  origin: string;
  stop(): Promise<void>;
}

const base = `/h/:id(^${hostIdPattern}$)`;
const idOf = (request: FastifyRequest): string => (request.params as { id: string }).id;

export async function startRelay({
  host,
  port,
  mode,
  enrolmentKey,
  proxies,
  log,
  ...more
}: RelayOptions): Promise<Relay> {
  const limits = { ...relayLimits, ...more.limits };
  const app = createHttpServer(log, {
    routerOptions: { ignoreTrailingSlash: true },
    http: { connectionsCheckingInterval: 1000 },
  } as Parameters<typeof createHttpServer>[1]);
  const visitors = watchVisitors(app.server, proxies, limits);
  const hosts = new Hosts({ enrolmentKey, mode, limits, visitors, log });
  app.server.on('upgrade', (request, socket) => hosts.admit(request, socket as Socket));
  // The relay reads no body: it passes one on, or refuses it.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _body, done) => done(null));

  app.get('/healthz', () => ({ ok: true, mode, hosts: hosts.count }));
  app.register(async (page) => {
    page.addHook('onRequest', async (_request, reply) => void reply.header('server-timing', mode));
    const mayCall = mode === 'directory' ? ['https://*.trycloudflare.com'] : [];
    servePage(page, { page: 'guest', route: base, mayCall });
    // A Sharelet that is built without secrets has no page for entering one.
    if (exists(builtPath('web', 'secret'))) {
      servePage(page, { page: 'secret', route: `${base}/secret`, assets: '/secret/assets/', mayCall });
    }
  });
  app.get(`${base}/presence`, (request, reply) =>
    reply
      .header(presenceHeader, hosts.has(idOf(request)) ? 'present' : 'absent')
      .status(204)
      .send(),
  );
  app.get(
    `${base}/address`,
    async (request): Promise<AddressReply> =>
      mode === 'carrying' ? { carried: true } : hosts.get(idOf(request)).address(),
  );
  app.route({
    method: ['GET', 'POST', 'DELETE'],
    url: `${base}/api/v1/*`,
    handler(request, reply) {
      if (mode === 'directory') {
        throw new Refusal('wrong_host', "This relay carries no API calls. The link's page shows where to send them.");
      }
      carry(request, reply, { host: hosts.get(idOf(request)), visitor: visitors.addressOf(request.raw), limits });
    },
  });

  const origin = await app.listen({ host, port, backlog: 4096 }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE'
      ? new Error(`Port ${port} is in use. Choose another, or 0 for any free one.`)
      : error;
  });
  return {
    origin,
    async stop() {
      const closed = app.close();
      app.server.removeAllListeners('upgrade');
      hosts.closeAll();
      await closed;
    },
  };
}
