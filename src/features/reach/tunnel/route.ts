import { Keeper } from '../keeper.ts';
import { type Route, type RouteContext, statusOf } from '../route.ts';

/** Cloudflare refuses a network that asks for tunnels too often. */
const backoffSeconds = [5, 15, 30, 60, 120, 300];

export function tunnelRoute(context: RouteContext): Route {
  const keeper = new Keeper(
    async (signal, report) => (await import('./connector.ts')).holdTunnel(context, signal, report),
    backoffSeconds,
    context.onChange,
  );
  return {
    status: () => statusOf('tunnel', keeper.presence),
    origin: () => keeper.presence.origin,
    setNeeded: (needed) => keeper.setWanted(needed),
    retry: () => keeper.retryNow(),
    stop: () => keeper.stop(),
  };
}
