import type { FastifyInstance } from 'fastify';
import { messageOf, Refusal } from '../../platform/contract/errors.ts';
import { loosensNothing } from '../../platform/doors/loosening.ts';
import type { Registry } from './registry.ts';
import { nameIn } from './routes.ts';

export const CALLBACK_PATH = '/oauth/callback';

export function signInRoutes(app: FastifyInstance, registry: Registry): void {
  app.post('/servers/:name/sign-in', async (request) => {
    const { server, signIn } = registry.get(nameIn(request));
    if (server.status.state === 'needs_sign_in' && !signIn?.address) {
      server.restart();
      await server.wake();
    }
    if (server.status.state === 'needs_sign_in' && signIn?.address) return { url: signIn.address };
    throw new Refusal('conflict', 'problem' in server.status ? server.status.problem : 'It needs no sign-in.');
  });
  app.post('/servers/:name/sign-out', loosensNothing, (request) => {
    const { server, signIn } = registry.get(nameIn(request));
    signIn?.signOut();
    server.restart();
    return registry.view(nameIn(request));
  });
}

/** Where the provider sends the owner's browser back. The unguessable `state` is its only key, and works once. */
export function signInCallback(app: FastifyInstance, registry: Registry): void {
  app.get(CALLBACK_PATH, { exposeHeadRoute: false }, async (request, reply) => {
    const { searchParams } = new URL(request.url, 'http://localhost');
    const name = registry.awaiting(searchParams.get('state') ?? '');
    reply.type('text/plain; charset=utf-8').header('referrer-policy', 'no-referrer');
    if (!name) return reply.status(400).send('This sign-in is unknown or already used. Start again in the console.');
    const { server, signIn } = registry.get(name);
    try {
      await signIn?.finish(searchParams);
    } catch (error) {
      const problem = server.log.redact(`Signing in to ${name} failed: ${messageOf(error)}`);
      server.log.add('sharelet', problem);
      return reply.status(400).send(problem);
    }
    server.restart();
    return `Sharelet is signed in to ${name}. You can close this tab.`;
  });
}
