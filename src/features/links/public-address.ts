import type { ReachStatus } from '../../platform/address/contract/reach.ts';

/** What links need from whatever makes this computer reachable. */
export interface PublicAddress {
  status(): ReachStatus;
  /** Whether any public link can still run or has a result to deliver. Safe to repeat. */
  setNeeded(needed: boolean): void;
}
