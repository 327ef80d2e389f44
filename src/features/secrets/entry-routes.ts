import type { FastifyInstance } from 'fastify';
import { hostPaths } from '../../platform/address/relay-wire.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { bearerOf } from '../../platform/doors/http.ts';
import { serve } from '../../platform/doors/serve.ts';
import { servePage } from '../../platform/doors/serve-page.ts';
import type { GuestDoor } from '../../platform/feature.ts';
import { entryRoutes } from './contract/routes.ts';
import { ENTRY_PAGE, type Requests } from './requests.ts';

/** The page at which a person enters the secret that an agent asked for, and that page's API. */
export function serveEntryPage(app: FastifyInstance, door: GuestDoor, requests: Requests): void {
  app.register(async (scope) => {
    scope.addHook('onRequest', async () => {
      if (door === 'public' && !requests.isFromAnywhere())
        throw new Refusal('not_found', 'There is nothing at this address.');
    });
    servePage(scope, { page: 'secret', route: ENTRY_PAGE, assets: `${ENTRY_PAGE}/assets/` });
    scope.register(
      async (api) => {
        // The link is checked before the body is.
        api.addHook('preValidation', async (request) => void requests.shownAt(bearerOf(request)));
        serve(api, entryRoutes.show, ({ request }) => requests.shownAt(bearerOf(request)));
        serve(api, entryRoutes.answer, ({ request, body }) => requests.answer(bearerOf(request), body));
      },
      // A relay carries only what is under a link's API.
      { prefix: hostPaths.guestApi },
    );
  });
}
