import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '../contract/errors.ts';
import { isLoopback } from '../contract/hosts.ts';
import type { Core } from '../core.ts';
import type { Feature, GuestDoor } from '../feature.ts';
import { createHttpServer, isDirect } from './http.ts';
import { readJsonBodies } from './json-bodies.ts';

/** The names under which the public door is reached from outside. Asked on every request. */
export interface PublicNames {
  allowsHost(host: string): boolean;
  /** A page of another origin that may call the API: the owner's relay. */
  allowsOrigin(origin: string): boolean;
}

/** A listener for guests. It has no console or agent routes at all. */
export function createGuestDoor(
  core: Core,
  features: readonly Feature[],
  door: GuestDoor,
  names: PublicNames,
): FastifyInstance {
  const app = createHttpServer(core.log);
  readJsonBodies(app);

  function admitsHost(request: FastifyRequest): boolean {
    if (door === 'local') return isDirect(request);
    return isLoopback(request.host) || names.allowsHost(request.host);
  }

  function admitsOrigin({ headers: { origin }, host }: FastifyRequest, reply: FastifyReply): boolean {
    if (origin === undefined || origin === `http://${host}` || origin === `https://${host}`) return true;
    if (door === 'local' || !names.allowsOrigin(origin)) return false;
    reply.header('access-control-allow-origin', origin);
    return true;
  }

  app.addHook('onRequest', (request, reply, done) => {
    if (!admitsHost(request)) return done(new Refusal('wrong_host', 'This service does not answer under that name.'));
    if (!admitsOrigin(request, reply))
      return done(new Refusal('forbidden', 'Pages of other sites may not call this link.'));
    done();
  });
  app.options('/s/api/*', (_request, reply) =>
    reply
      .headers({
        'access-control-allow-methods': 'GET, POST, DELETE',
        'access-control-allow-headers': 'authorization, content-type',
        'access-control-max-age': 7200,
      })
      .status(204)
      .send(),
  );
  for (const feature of features) feature.guestRoutes?.(app, door);
  return app;
}
