import { type Ingress, type IngressContext, statusOf } from '../ingress.ts';
import { Reconnector } from '../reconnect.ts';

/** Cloudflare refuses a network that asks for tunnels too often. */
const backoffSeconds = [5, 15, 30, 60, 120, 300];

export function tunnelIngress(context: IngressContext): Ingress {
  const reconnector = new Reconnector(
    async (signal, report) => (await import('./connector.ts')).holdTunnel(context, signal, report),
    backoffSeconds,
    context.onChange,
  );
  return {
    status() {
      const now = reconnector.reachability;
      // One visit to a name that is not yet known has "no such name" cached for up to half an hour.
      return statusOf('tunnel', now.state === 'opening' ? { ...now, origin: undefined } : now);
    },
    origin: () => reconnector.reachability.origin,
    setNeeded: (needed) => reconnector.setWanted(needed),
    retry: () => reconnector.retryNow(),
    stop: () => reconnector.stop(),
  };
}
