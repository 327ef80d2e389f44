/** How guests elsewhere reach this computer. */
export interface ReachStatus {
  via: 'tunnel' | 'origin' | 'tailscale' | 'relay-directory' | 'relay-carrying';
  /** `idle`: no public link needs an address. */
  state: 'idle' | 'opening' | 'reachable' | 'unreachable';
  /** What stands before the `#` in a public link. */
  linkBase?: string;
  /** Whether links outlast a reconnect. */
  stableLinks: boolean;
  /** Whether API addresses do. A directory relay keeps links, but not these. */
  stableApi: boolean;
  problem?: { code: string; message: string; retryAt?: number };
}
