import { followChanges } from '../../ui/console/live.ts';
import { readRoute } from '../../ui/console/route.ts';
import { redeem, session, sessionStatus, takeTicket } from '../../ui/console/session.ts';
import { recall } from '../../ui/storage.ts';

/** Enters the console with the ticket in the address or the stored session, and keeps it current. */
export function enter(): void {
  let following = new AbortController();

  function follow(refusedAs: 'signed-out' | 'ticket-spent' = 'signed-out'): void {
    following.abort();
    following = new AbortController();
    followChanges(following.signal, refusedAs);
  }

  async function readAddress(isFirst: boolean): Promise<void> {
    const ticket = takeTicket();
    readRoute();
    if (ticket === undefined) return isFirst ? follow() : undefined;
    const spent = await redeem(ticket).then(
      (entered) => !entered,
      () => false,
    );
    follow(spent ? 'ticket-spent' : 'signed-out');
  }

  addEventListener('hashchange', () => readAddress(false));
  // Entering in one tab lets the others back in.
  addEventListener('storage', () => {
    const stored = recall<string>('session');
    if (!stored || stored === session.peek()) return;
    session.value = stored;
    follow();
  });
  // A browser allows six connections to one port, so tabs out of sight give theirs up.
  document.addEventListener('visibilitychange', () => {
    if (sessionStatus.peek() !== 'inside') return;
    if (document.hidden) following.abort();
    else follow();
  });
  readAddress(true);
}
