import { signal } from '@preact/signals';
import { apiClient } from '../../platform/contract/api-client.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { recall, remember } from '../storage.ts';

/** `ticket-spent` is signed out too, after an entry address that no longer works. */
export type Standing = 'entering' | 'inside' | 'signed-out' | 'ticket-spent' | 'stopped';

export const standing = signal<Standing>('entering');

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
    const reply = await apiClient('/api', '')<{ session: string }>('POST', '/sessions', { ticket });
    remember('session', reply.session);
    session.value = reply.session;
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}
