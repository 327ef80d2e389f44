import { z } from 'zod';
import { route, typed } from '../../../platform/contract/route.ts';
import type { HermesSummary } from './summary.ts';

/** On the agent's door, for the pane in Hermes Desktop. */
export const paneRoutes = {
  summary: route('GET', '/hermes/summary', { reply: typed<HermesSummary>() }),
  openConsole: route('POST', '/hermes/console', {
    body: z.object({
      page: z
        .string()
        .regex(/^[\w/-]{1,100}$/)
        .optional(),
    }),
    reply: typed<object>(),
  }),
  pause: route('POST', '/hermes/pause', { reply: typed<object>() }),
};
