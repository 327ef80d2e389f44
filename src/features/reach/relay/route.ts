import type { RelayMode } from '../../../platform/address/relay-wire.ts';
import { Keeper } from '../keeper.ts';
import { Unreachable } from '../problems.ts';
import type { Route, RouteContext } from '../route.ts';
import { tunnelRoute } from '../tunnel/route.ts';
import { identityFor } from './identity.ts';

const backoffSeconds = [0.2, 0.5, 1, 2, 5, 10, 20];

/** Stays connected even with no open link, so that a carried link which has ended can say so. */
export function relayRoute(context: RouteContext, relayOrigin: string, enrolmentKey: string | undefined): Route {
  const identity = identityFor(relayOrigin, context.platform.paths.stateDir);
  const tunnel = tunnelRoute(context);
  // Kept while the relay is away, and with it the tunnel that guests already on the page are using.
  let mode: RelayMode | undefined;
  let needed = false;

  const keeper = new Keeper(
    async (signal, report) => {
      if (!enrolmentKey) throw new Unreachable('relay_key_missing');
      const { holdConnection } = await import('./connection.ts');
      return holdConnection({
        relayOrigin,
        enrolmentKey,
        identity,
        guestOrigin: context.guestOrigin,
        signal,
        // Guests must not look a new name up before it is in the DNS.
        address: () => (tunnel.status().state === 'opening' ? undefined : tunnel.origin()),
        onWelcome(relayMode) {
          mode = relayMode;
          tunnel.setNeeded(needed && mode === 'directory');
          report({ state: 'reachable' });
        },
      });
    },
    backoffSeconds,
    context.onChange,
  );

  return {
    pageOrigin: relayOrigin,
    status() {
      const carrying = mode === 'carrying';
      const { state, problem } = carrying || keeper.presence.state !== 'reachable' ? keeper.presence : tunnel.status();
      const via = carrying ? 'relay-carrying' : 'relay-directory';
      return {
        via,
        state,
        linkBase: `${relayOrigin}/h/${identity.id}`,
        stableLinks: true,
        stableApi: carrying,
        problem,
      };
    },
    origin: () => (mode === 'carrying' ? relayOrigin : tunnel.origin()),
    setNeeded(nowNeeded) {
      needed = nowNeeded;
      keeper.setWanted(true);
      tunnel.setNeeded(needed && mode === 'directory');
    },
    retry() {
      keeper.retryNow();
      tunnel.retry();
    },
    stop: async () => void (await Promise.all([keeper.stop(), tunnel.stop()])),
  };
}
