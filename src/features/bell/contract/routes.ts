import { z } from 'zod';
import { route, typed } from '../../../platform/contract/route.ts';
import { placeSchema } from '../../../platform/hermes/schemas.ts';
import { onlyOrigin } from '../../../platform/passkeys/conceal.ts';
import { changeSchema } from '../schemas.ts';
import type { BellStatus } from './bell.ts';

export const bell = {
  status: route('GET', '/bell', { reply: typed<BellStatus>(), topics: ['bell'] }),
  change: route('PATCH', '/bell', {
    body: changeSchema,
    reply: typed<BellStatus>(),
    loosens: 'depends',
    sentence: 'sign.bell',
    secrets: { webhook: onlyOrigin },
  }),
  test: route('POST', '/bell/test', { reply: typed<BellStatus>(), loosens: false }),
  /** On the agent's door. */
  hermesEvent: route('POST', '/hermes/events', {
    body: z.object({ event: z.enum(['turn_ended', 'approval_asked']), place: placeSchema }),
    reply: typed<object>(),
  }),
};
