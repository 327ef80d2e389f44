import { type Ingress, type IngressContext, statusOf } from '../ingress.ts';
import { type Reachability, Reconnector } from '../reconnect.ts';

const backoffSeconds = [2, 5, 15, 30, 60];

export function funnelIngress(context: IngressContext): Ingress {
  const lastOrigin = context.platform.setting('reach.funnelOrigin', '');
  let origin = lastOrigin.get() || undefined;
  let needed = false;
  // The owner's click opens the Funnel once even with no link, to learn its address and show any obstacle.
  let onTrial = false;

  const reconnector = new Reconnector(
    async (signal, report) => {
      const { holdFunnel } = await import('./funnel.ts');
      return holdFunnel(
        { target: context.guestOrigin, lastOrigin: origin, signal },
        async (reachability: Reachability) => {
          if (reachability.origin && reachability.origin !== origin) await lastOrigin.set(reachability.origin);
          origin = reachability.origin ?? origin;
          report(reachability);
          if (reachability.state === 'reachable') setWanted(needed, false);
        },
      );
    },
    backoffSeconds,
    context.onChange,
  );

  function setWanted(nowNeeded: boolean, nowOnTrial: boolean): void {
    [needed, onTrial] = [nowNeeded, nowOnTrial];
    reconnector.setWanted(needed || onTrial);
  }

  return {
    status: () => statusOf('tailscale', { ...reconnector.reachability, origin }),
    origin: () => origin,
    setNeeded: (nowNeeded) => setWanted(nowNeeded, onTrial),
    retry() {
      setWanted(needed, true);
      reconnector.retryNow();
    },
    stop: () => reconnector.stop(),
  };
}
