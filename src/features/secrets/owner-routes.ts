import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { refuseIfMoved } from '../../platform/contract/edits.ts';
import { type Entries, loosensIf, loosensNothing } from '../../platform/doors/loosening.ts';
import { seenField } from '../../platform/doors/seen.ts';
import { type Secret, type StoredSecrets, viewOf } from '../../platform/vault/stored-secrets.ts';
import { loosens, nameSchema, reachOf, rulesSchema, valueSchema, withRules, withValue } from './changes.ts';
import type { Requests } from './requests.ts';

const settingSchema = z.strictObject({ fromAnywhere: z.boolean() });
const editSchema = rulesSchema.extend(seenField);
const setSchema = editSchema.extend({ value: valueSchema });
const nameIn = ({ params }: FastifyRequest): string => z.object({ name: nameSchema }).parse(params).name;

export function ownerRoutes(app: FastifyInstance, keeper: StoredSecrets, requests: Requests): void {
  function patched(request: FastifyRequest): Secret {
    const secret = keeper.get(nameIn(request));
    const { seen, ...rules } = editSchema.parse(request.body);
    refuseIfMoved(seen, { ...viewOf(secret) });
    return withRules(secret, rules);
  }
  /** All the rules that would hold afterwards, not only those that change. */
  function describe(request: FastifyRequest): Entries {
    const name = nameIn(request);
    const { value, seen: _seen, ...rules } = setSchema.partial().parse(request.body);
    const secret = withRules(withValue(name, '', keeper.find(name)), rules);
    const { lifeSeconds } = rules;
    const end = lifeSeconds ? { lifeSeconds } : { expiresAt: secret.expiresAt ?? 'never' };
    const { askEachUse, listed, username } = secret;
    return { value, reach: reachOf(secret), ...end, askEachUse, listed, username: username ?? undefined };
  }
  const saved = (secret: Secret): Promise<object> => keeper.save(secret, 'owner').then(() => viewOf(secret));

  app.get('/secrets', () => keeper.all().map(viewOf));
  // Whoever adds a secret has its value already. Replacing one redirects all that uses it.
  app.put(
    '/secrets/:name',
    loosensIf((request) => keeper.find(nameIn(request)) !== undefined || keeper.wasRemoved(nameIn(request)), describe),
    (request) => {
      const name = nameIn(request);
      const { value, seen, ...rules } = setSchema.parse(request.body);
      const earlier = keeper.find(name);
      refuseIfMoved(seen, { ...(earlier && viewOf(earlier)) });
      return saved(withRules(withValue(name, value, earlier), rules));
    },
  );
  app.patch(
    '/secrets/:name',
    loosensIf((request) => loosens(keeper.get(nameIn(request)), patched(request)), describe),
    (request) => saved(patched(request)),
  );
  // Deleting ends a loan. One that is only masked has none, and would just come into view.
  const unmasks = loosensIf((request) => keeper.get(nameIn(request)).maskOnly);
  app.delete('/secrets/:name', unmasks, async (request) => {
    await keeper.remove(nameIn(request));
    return { name: nameIn(request) };
  });

  app.get('/secret-requests', () => requests.overview());
  app.patch(
    '/secret-requests',
    loosensIf(
      ({ body }) => settingSchema.parse(body).fromAnywhere,
      () => ({}),
    ),
    async ({ body }) => {
      await requests.setFromAnywhere(settingSchema.parse(body).fromAnywhere);
      return requests.overview();
    },
  );
  app.delete('/secret-requests/:name', loosensNothing, async (request) => {
    await requests.decline(nameIn(request), z.object({ agent: z.string().optional() }).parse(request.query).agent);
    return requests.overview();
  });
}
