import type { FastifyInstance } from 'fastify';
import { messageOf, Refusal } from '../../platform/contract/errors.ts';
import { limits } from '../../platform/contract/limits.ts';
import { serve } from '../../platform/doors/serve.ts';
import type { Catalog } from './catalog.ts';
import { heldTools, servers } from './contract/routes.ts';
import type { ServerView } from './contract/servers.ts';
import { hider, identityOf, shownIdentity } from './identity.ts';
import type { Registry } from './registry.ts';
import { viewOf, viewsOf } from './views.ts';

export function serverRoutes(app: FastifyInstance, registry: Registry): void {
  const hide = hider(registry.planner.digest);

  /** The server's view once `work` is done. */
  async function viewAfter(name: string, work?: Promise<void>): Promise<ServerView> {
    await work;
    await registry.sandbox.check();
    return viewOf(registry, name);
  }

  serve(app, servers.list, async () => {
    await registry.sandbox.check();
    return viewsOf(registry);
  });
  serve(app, servers.get, async ({ params: { name }, query: { wait } }) => {
    const { server } = registry.get(name);
    if (wait > 0 && (server.status.state === 'starting' || registry.poolOf(name))) {
      const timeUp = AbortSignal.timeout(Math.ceil(Math.min(wait, limits.heldRequestSeconds) * 1000));
      await server.wake(timeUp).catch(() => {});
    }
    return viewAfter(name);
  });
  serve(app, servers.log, ({ params }) => registry.get(params.name).server.log.lines());
  serve(
    app,
    servers.connect,
    ({ body: { replace, allow, launch, ...settings } }) => {
      const record = { ...settings, identity: identityOf(launch, hide) };
      registry.checkName(record, replace);
      return viewAfter(record.name, registry.add(record, allow, launch));
    },
    {
      // The signer reads what was sent, without the defaults that checking fills in.
      describe({ body: { name }, request }) {
        const sent = request.body as Record<string, unknown>;
        return { ...sent, name, replace: registry.find(name) && sent.replace };
      },
    },
  );
  serve(app, servers.remove, async ({ params: { name } }) => {
    await registry.remove(name);
    return { removed: name };
  });
  serve(app, servers.reconnect, ({ params: { name }, body }) =>
    viewAfter(name, registry.reconnect(name, body.startSeconds)),
  );
  serve(app, servers.allow, ({ params: { name }, body }) => viewAfter(name, registry.allow(name, body)), {
    loosens: ({ params, body }) => registry.allowances.loosens(params.name, body),
  });
  serve(
    app,
    servers.approve,
    ({ params: { name }, body }) => viewAfter(name, registry.approve(name, body.fingerprint)),
    {
      async describe({ params }) {
        const { record } = registry.get(params.name);
        const identity = record && (await registry.planner.presentIdentity(record));
        return { file: record?.config?.file, launch: identity && shownIdentity(identity, hide) };
      },
    },
  );
  serve(app, servers.supply, ({ params: { name }, body }) => {
    registry.supply(name, body.values, body);
    return viewAfter(name);
  });
  serve(app, servers.signIn, async ({ params }) => {
    const { server, signIn } = registry.get(params.name);
    // Only a start shows whether the server asks for a sign-in, and gives a fresh address for one.
    if (signIn && !signIn.address && ['needs_sign_in', 'idle'].includes(server.status.state)) {
      server.restart();
      await server.wake();
    }
    if (server.status.state === 'needs_sign_in' && signIn?.address) return { url: signIn.address };
    throw new Refusal('conflict', 'problem' in server.status ? server.status.problem : 'It needs no sign-in.');
  });
  serve(app, servers.signOut, ({ params: { name } }) => {
    const { server, signIn } = registry.get(name);
    signIn?.signOut();
    server.restart();
    return viewOf(registry, name);
  });
}

/** The unguessable `state` in the query is this route's only key, and works once. */
export function signInCallback(app: FastifyInstance, registry: Registry): void {
  serve(app, servers.signInCallback, async ({ request }, reply) => {
    // A link checker's HEAD must not spend the state.
    if (request.method === 'HEAD') return reply.status(404).send();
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

export function heldToolRoutes(app: FastifyInstance, catalog: Catalog): void {
  serve(app, heldTools.list, () => catalog.held());
  serve(
    app,
    heldTools.accept,
    async ({ body: { tools } }) => {
      await catalog.accept(tools);
      return { accepted: tools.map(({ id }) => id) };
    },
    { describe: ({ body }) => ({ tools: body.tools.map(({ id }) => id) }) },
  );
}
