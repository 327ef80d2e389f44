import { carryingMark, hostOffline } from '../../../platform/address/contract/relay.ts';
import { relayedBase } from '../../../ui/relayed-base.ts';

const pageBase = location.origin + location.pathname.replace(/\/$/, '');
let found: Promise<string> | undefined;
/** After a failure the page's own headers are no longer taken as true: the relay may have changed its mode. */
let hasFailed = false;

/** Where this link's API answers. Throws the refusal `host_offline` while a relay has no address for it. */
export function apiBase(): Promise<string> {
  found ??= findBase().then(
    (base) => `${base}/api/v1`,
    () => {
      forgetAddress();
      throw hostOffline();
    },
  );
  return found;
}

/** Call after a network failure, so that the next call looks the address up again. */
export function forgetAddress(): void {
  found = undefined;
  hasFailed = true;
}

async function findBase(): Promise<string> {
  const hostId = /^\/h\/(\w+)/.exec(location.pathname)?.[1];
  const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const isCarried = !hasFailed && navigation?.serverTiming?.some(({ name }) => name === carryingMark);
  return !hostId || isCarried ? pageBase : relayedBase(hostId);
}
