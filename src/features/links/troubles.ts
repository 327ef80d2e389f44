import type { PublicAddress } from '../../platform/address/public-address.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Toolbox } from '../servers/api.ts';

/** Tells the owner, once for each, of a tool that is held and of links that cannot be reached. */
export function announceTroubles({ changes, notices }: Platform, toolbox: Toolbox, address: PublicAddress): void {
  const announced = new Set<string>();
  changes.on('tools', () => {
    for (const { obstacle, fingerprint, server } of toolbox.list()) {
      if (obstacle !== 'held' || announced.has(fingerprint)) continue;
      announced.add(fingerprint);
      notices.emit('notice', { kind: 'held', text: `A tool of ${server} has changed, and is held for your review.` });
    }
  });

  let isDown = false;
  changes.on('reach', () => {
    const { state } = address.status();
    if (state === 'unreachable' && !isDown) {
      notices.emit('notice', { kind: 'unreachable', text: 'Guests elsewhere cannot reach your links.' });
    }
    // Each new attempt opens first, which is no news.
    if (state !== 'opening') isDown = state === 'unreachable';
  });
}
