import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { limits } from '../../platform/contract/limits.ts';
import { type Describe, describedBy, loosensIf, loosensNothing } from '../../platform/doors/loosening.ts';
import type { Catalog } from './catalog.ts';
import { allowanceChangeSchema } from './confine/allowances.ts';
import type { ServerView } from './contract/servers.ts';
import { hider, identityOf, shownIdentity } from './identity.ts';
import type { Registry } from './registry.ts';
import { commonFields, serverName, startSeconds, typedLaunch } from './requests.ts';

export function nameIn(request: FastifyRequest): string {
  return (request.params as { name: string }).name;
}

export function serverRoutes(app: FastifyInstance, registry: Registry): void {
  async function viewOf(name: string): Promise<ServerView> {
    await registry.sandbox.check();
    return registry.view(name);
  }

  /** A route that acts on one server, and answers with how it stands afterwards. */
  function action(path: string, act: (name: string, body: unknown) => Promise<void> | void, describe?: Describe): void {
    // Reconnecting starts only what was approved, as a restart of the service would.
    const effect = loosensIf(() => path !== 'reconnect', describe);
    app.post(`/servers/:name/${path}`, effect, async (request): Promise<ServerView> => {
      await act(nameIn(request), request.body ?? {});
      return viewOf(nameIn(request));
    });
  }

  app.get('/servers', async () => {
    await registry.sandbox.check();
    return registry.views();
  });
  const mayLoosen = loosensIf((request) =>
    registry.allowances.loosens(nameIn(request), allowanceChangeSchema.parse(request.body)),
  );
  app.post('/servers/:name/allowances', mayLoosen, async (request): Promise<ServerView> => {
    await registry.allow(nameIn(request), allowanceChangeSchema.parse(request.body));
    return viewOf(nameIn(request));
  });
  const theServer = describedBy(({ body }) => {
    const request = z.looseObject({ name: serverName }).parse(body);
    return { ...request, replace: registry.find(request.name) && request.replace };
  });
  app.post('/servers', theServer, async ({ body }) => {
    const { replace, allow, ...settings } = z
      .object({ name: serverName, allow: allowanceChangeSchema.default({}), ...commonFields })
      .parse(body);
    const launch = typedLaunch(body);
    const record = { ...settings, identity: identityOf(launch, hider(registry.planner.digest)) };
    registry.checkName(record, replace);
    await registry.add(record, allow, launch);
    return viewOf(record.name);
  });
  app.get('/servers/:name', async (request) => {
    const { wait } = z.object({ wait: z.coerce.number().min(0).default(0) }).parse(request.query);
    const { server } = registry.get(nameIn(request));
    if (wait > 0 && (server.status.state === 'starting' || registry.poolOf(nameIn(request)))) {
      const timeUp = AbortSignal.timeout(Math.ceil(Math.min(wait, limits.heldRequestSeconds) * 1000));
      await server.wake(timeUp).catch(() => {});
    }
    return viewOf(nameIn(request));
  });
  app.get('/servers/:name/log', (request) => registry.get(nameIn(request)).server.log.lines());
  app.delete('/servers/:name', loosensNothing, async (request) => {
    await registry.remove(nameIn(request));
    return { removed: nameIn(request) };
  });
  action('reconnect', (name, body) => registry.reconnect(name, z.object({ startSeconds }).parse(body).startSeconds));
  action(
    'approve',
    (name, body) => registry.approve(name, z.object({ fingerprint: z.string() }).parse(body).fingerprint),
    async (request) => {
      const { record } = registry.get(nameIn(request));
      const identity = record && (await registry.planner.presentIdentity(record));
      return {
        file: record?.config?.file,
        launch: identity && shownIdentity(identity, hider(registry.planner.digest)),
      };
    },
  );
  action('values', (name, body) => {
    const { values, save } = z
      .object({ values: z.record(z.string(), z.string()), save: z.boolean().default(true) })
      .parse(body);
    registry.supply(name, values, { save });
  });
}

export function heldToolRoutes(app: FastifyInstance, catalog: Catalog): void {
  app.get('/held-tools', () => catalog.held());
  const acceptSchema = z.object({ tools: z.array(z.object({ id: z.string(), fingerprint: z.string() })) });
  const theTools = describedBy(({ body }) => ({ tools: acceptSchema.parse(body).tools.map(({ id }) => id) }));
  app.post('/held-tools/accept', theTools, async ({ body }) => {
    const { tools } = acceptSchema.parse(body);
    await catalog.accept(tools);
    return { accepted: tools.map(({ id }) => id) };
  });
}
