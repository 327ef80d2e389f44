import { z } from 'zod';
import { route, typed } from '../../contract/route.ts';
import type { ChangeReport, ServiceStatus } from './status.ts';

/** The owner's door's routes about the service itself. */
export const serviceRoutes = {
  status: route('GET', '/status', { reply: typed<ServiceStatus>() }),
  /** Gives an address that opens the console once. */
  newTicket: route('POST', '/tickets', { reply: typed<{ url: string }>(), loosens: false }),
  stop: route('POST', '/stop', { reply: typed<{ stopping: boolean }>(), loosens: false }),
  /** Holds its answer for a while if nothing has changed since that version. */
  changes: route('GET', '/changes', {
    query: z.object({ since: z.coerce.number().default(-1) }),
    reply: typed<ChangeReport>(),
  }),
  /** Takes no key. It shows a caller, before that sends its key, that this is the service that it means. */
  proof: route('GET', '/proof', { query: z.object({ challenge: z.string() }), reply: typed<{ proof: string }>() }),
  /** Takes no key. It spends a ticket on a session of the console. */
  newSession: route('POST', '/sessions', {
    body: z.object({ ticket: z.string() }),
    reply: typed<{ session: string }>(),
    loosens: false,
  }),
};
