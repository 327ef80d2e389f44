import type { ReachSettings, ReachStatus } from '../../../platform/address/contract/reach.ts';
import { route, typed } from '../../../platform/contract/route.ts';
import { concealed, concealedWithin } from '../../../platform/passkeys/conceal.ts';
import { choiceSchema } from '../choice.ts';

export const reachRoutes = {
  status: route('GET', '/reach', { reply: typed<ReachStatus>(), topics: ['reach'] }),
  settings: route('GET', '/reach/settings', { reply: typed<ReachSettings>(), topics: ['reach'] }),
  choose: route('PUT', '/reach/settings', {
    body: choiceSchema,
    reply: typed<ReachSettings>(),
    sentence: 'sign.reach',
    secrets: { key: concealed, url: concealedWithin, origin: concealedWithin },
  }),
  /** Tries again, or checks the owner's own address, without waiting for the next attempt. */
  retry: route('POST', '/reach/retry', { reply: typed<ReachStatus>(), loosens: false }),
  /** On the public guest listener, with no key. The header `sharelet-instance` tells which service answered. */
  health: route('GET', '/healthz', { reply: typed<{ ok: true }>() }),
};
