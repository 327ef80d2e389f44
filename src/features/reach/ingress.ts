import type { ReachStatus } from '../../platform/address/contract/reach.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Reachability } from './reconnect.ts';

/** One way for guests to reach the public guest door. */
export interface Ingress {
  status(): ReachStatus;
  /** The origin under which guests' requests now arrive. */
  origin(): string | undefined;
  /** The origin of a page served elsewhere that may call the API. */
  pageOrigin?: string;
  setNeeded(needed: boolean): void;
  /** The owner asks to try, or to check, without waiting. */
  retry(): Promise<void> | void;
  stop(): Promise<void> | void;
}

export interface IngressContext {
  platform: Platform;
  /** The public guest door, which is all that an ingress may ever forward to. */
  guestOrigin: string;
  /** What `/healthz` answers with, to tell this service from whatever else may be at an address. */
  instance: string;
  cloudflared?: string;
  onChange(): void;
}

export function statusOf(via: ReachStatus['via'], { state, origin, problem }: Reachability): ReachStatus {
  const stable = via !== 'tunnel';
  return { via, state, linkBase: origin && `${origin}/s`, stableLinks: stable, stableApi: stable, problem };
}
