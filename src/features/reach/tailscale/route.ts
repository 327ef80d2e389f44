import { Keeper, type Presence } from '../keeper.ts';
import { type Route, type RouteContext, statusOf } from '../route.ts';

const backoffSeconds = [2, 5, 15, 30, 60];

export function funnelRoute(context: RouteContext): Route {
  const lastOrigin = context.platform.setting('reach.funnelOrigin', '');
  let origin = lastOrigin.get() || undefined;
  let needed = false;
  // The owner's click opens the Funnel once even with no link, to learn its address and show any obstacle.
  let onTrial = false;

  const keeper = new Keeper(
    async (signal, report) => {
      const { holdFunnel } = await import('./funnel.ts');
      return holdFunnel({ target: context.guestOrigin, lastOrigin: origin, signal }, async (presence: Presence) => {
        if (presence.origin && presence.origin !== origin) await lastOrigin.set(presence.origin);
        origin = presence.origin ?? origin;
        report(presence);
        if (presence.state === 'reachable') setWanted(needed, false);
      });
    },
    backoffSeconds,
    context.onChange,
  );

  function setWanted(nowNeeded: boolean, nowOnTrial: boolean): void {
    [needed, onTrial] = [nowNeeded, nowOnTrial];
    keeper.setWanted(needed || onTrial);
  }

  return {
    status: () => statusOf('tailscale', { ...keeper.presence, origin }),
    origin: () => origin,
    setNeeded: (nowNeeded) => setWanted(nowNeeded, onTrial),
    retry() {
      setWanted(needed, true);
      keeper.retryNow();
    },
    stop: () => keeper.stop(),
  };
}
