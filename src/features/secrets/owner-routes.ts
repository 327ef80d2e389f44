import type { FastifyInstance } from 'fastify';
import { refuseIfMoved } from '../../platform/contract/edits.ts';
import type { Entries } from '../../platform/doors/loosening.ts';
import { type Checked, serve } from '../../platform/doors/serve.ts';
import { requestRoutes, secretRoutes } from './contract/routes.ts';
import type { SecretView } from './contract/secrets.ts';
import type { Requests } from './requests.ts';
import { loosens, reachOf, type Secret, viewOf, withRules, withValue } from './rules.ts';
import type { Secrets } from './secrets.ts';

type Edit = Checked<typeof secretRoutes.edit>;

export function ownerRoutes(app: FastifyInstance, secrets: Secrets, requests: Requests): void {
  function edited({ params: { name }, body: { seen, ...rules } }: Edit): Secret {
    const secret = secrets.get(name);
    refuseIfMoved(seen, { ...viewOf(secret) });
    return withRules(secret, rules);
  }
  /** All the rules that would hold afterwards, not only those that change. */
  function describe({ params: { name }, body }: Edit & { body: { value?: string } }): Entries {
    const { value, seen: _seen, ...rules } = body;
    const secret = withRules(withValue(name, '', secrets.find(name)), rules);
    const { lifeSeconds } = rules;
    const end = lifeSeconds ? { lifeSeconds } : { expiresAt: secret.expiresAt ?? 'never' };
    const { askEachUse, listed, username } = secret;
    return { value, reach: reachOf(secret), ...end, askEachUse, listed, username: username ?? undefined };
  }
  const saved = (secret: Secret): Promise<SecretView> => secrets.save(secret, 'owner').then(() => viewOf(secret));

  serve(app, secretRoutes.list, () => secrets.all().map(viewOf));
  serve(
    app,
    secretRoutes.set,
    ({ params: { name }, body: { value, seen, ...rules } }) => {
      const earlier = secrets.find(name);
      refuseIfMoved(seen, { ...(earlier && viewOf(earlier)) });
      return saved(withRules(withValue(name, value, earlier), rules));
    },
    // Whoever adds a secret has its value already. Replacing one redirects all that uses it.
    { loosens: ({ params: { name } }) => secrets.find(name) !== undefined || secrets.wasRemoved(name), describe },
  );
  serve(app, secretRoutes.edit, (edit) => saved(edited(edit)), {
    loosens: (edit) => loosens(secrets.get(edit.params.name), edited(edit)),
    describe,
  });
  serve(app, secretRoutes.remove, ({ params: { name } }) => secrets.remove(name).then(() => ({ name })), {
    // Deleting ends a loan. A secret that is only masked is not lent, and deleting it would let agents read it.
    loosens: ({ params: { name } }) => secrets.get(name).maskOnly,
  });

  const overview = requests.overview.bind(requests);
  serve(app, requestRoutes.list, overview);
  serve(app, requestRoutes.allowPhones, ({ body }) => requests.setFromAnywhere(body.fromAnywhere).then(overview), {
    loosens: ({ body }) => body.fromAnywhere,
    describe: () => ({}),
  });
  serve(app, requestRoutes.decline, ({ params, query }) => requests.decline(params.name, query.agent).then(overview));
}
