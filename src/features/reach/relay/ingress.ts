import type { RelayMode } from '../../../platform/address/relay-wire.ts';
import type { Ingress, IngressContext } from '../ingress.ts';
import { Unreachable } from '../problems.ts';
import { Reconnector } from '../reconnect.ts';
import { tunnelIngress } from '../tunnel/ingress.ts';
import { identityFor } from './identity.ts';

const backoffSeconds = [0.2, 0.5, 1, 2, 5, 10, 20];

/** Stays connected even with no open link, so that a carried link which has ended can say so. */
export function relayIngress(context: IngressContext, relayOrigin: string, enrolmentKey: string | undefined): Ingress {
  const identity = identityFor(relayOrigin, context.platform.paths.stateDir);
  const tunnel = tunnelIngress(context);
  // Kept while the relay is away, and with it the tunnel that guests already on the page are using.
  let mode: RelayMode | undefined;
  let needed = false;

  const reconnector = new Reconnector(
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
      const { state, problem } =
        carrying || reconnector.reachability.state !== 'reachable' ? reconnector.reachability : tunnel.status();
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
      reconnector.setWanted(true);
      tunnel.setNeeded(needed && mode === 'directory');
    },
    retry() {
      reconnector.retryNow();
      tunnel.retry();
    },
    stop: async () => void (await Promise.all([reconnector.stop(), tunnel.stop()])),
  };
}
