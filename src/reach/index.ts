import type { Core } from '../core/core.ts';
import type { Feature } from '../core/feature.ts';
import type { ReachStatus } from '../protocol/reach.ts';

export interface ReachOptions {
  cloudflared?: string;
  publicOrigin?: string;
  relayUrl?: string;
}

/** Any change of status is announced under the topic `reach`. */
export interface Reach extends Feature {
  status(): ReachStatus;
  setNeeded(needed: boolean): void;
  allowsHost(host: string): boolean;
  allowsOrigin(origin: string): boolean;
}

export function createReach(_core: Core, _options: ReachOptions): Reach {
  const status = (): ReachStatus => ({ via: 'tunnel', state: 'idle', stableLinks: false, stableApi: false });
  return {
    status,
    setNeeded() {},
    allowsHost: () => false,
    allowsOrigin: () => false,
    ownerRoutes: (app) => void app.get('/reach', status),
  };
}
