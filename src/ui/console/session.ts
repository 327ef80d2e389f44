import { signal } from '@preact/signals';
import { apiClient } from '../../platform/contract/api-client.ts';
import { clientOver } from '../../platform/contract/client.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { serviceRoutes } from '../../platform/doors/contract/routes.ts';
import { recall, remember } from '../storage.ts';

/** `ticket-spent` is signed out too, after an entry address that no longer works. */
export type SessionStatus = 'entering' | 'inside' | 'signed-out' | 'ticket-spent' | 'stopped';

export const sessionStatus = signal<SessionStatus>('entering');

// Kept in localStorage, which belongs to one port. A cookie would go to every port of localhost.
export const session = signal(recall<string>('session') ?? '');

/** Takes the ticket out of the address, and so out of the history, before anything else happens. `to` names the page to open. */
export function takeTicket(): string | undefined {
  const entry = new URLSearchParams(location.hash.slice(1));
  const ticket = entry.get('ticket');
  if (ticket === null) return undefined;
  history.replaceState(null, '', `#${entry.get('to') ?? '/'}`);
  return ticket;
}

/** Resolves to whether the ticket bought a session. */
export async function redeem(ticket: string): Promise<boolean> {
  try {
    const reply = await clientOver(apiClient('/api', ''))(serviceRoutes.newSession, { body: { ticket } });
    remember('session', reply.session);
    session.value = reply.session;
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}
