/** How guests elsewhere reach this computer. */
export interface ReachStatus {
  /**
   * Only `origin` and `tailscale` are a lasting host name of the owner's own, under which the whole guest
   * listener answers. A tunnel's name changes, and a relay's is shared and passes on nothing but a link's API.
   */
  via: 'tunnel' | 'origin' | 'tailscale' | 'relay-directory' | 'relay-carrying';
  /** `idle`: no public link needs an address. */
  state: 'idle' | 'opening' | 'reachable' | 'unreachable';
  /** What stands before the `#` in a public link. */
  linkBase?: string;
  /** Whether links outlast a reconnect. */
  stableLinks: boolean;
  /** Whether API addresses do. A directory relay keeps links, but not these. */
  stableApi: boolean;
  /** The owner's own address, which is taken to work but has not been seen to. */
  unchecked?: true;
  problem?: ReachProblem;
}

export type ReachProblemCode =
  | 'platform_unsupported'
  | 'download_failed'
  | 'checksum_mismatch'
  | 'connector_missing'
  | 'tunnel_failed'
  | 'tunnel_rate_limited'
  | 'tunnel_disconnected'
  | 'not_answering'
  | 'tailscale_missing'
  | 'tailscale_stopped'
  | 'funnel_consent'
  | 'funnel_port_taken'
  | 'funnel_failed'
  | 'relay_key_missing'
  | 'relay_key_refused'
  | 'relay_unreachable'
  | 'failed';

export interface ReachProblem {
  code: ReachProblemCode;
  /** The whole story in English, the detail included. */
  message: string;
  /** What a program or the network said, for a page that words the code itself. */
  detail?: string;
  /** Where the owner can put it right. */
  url?: string;
  retryAt?: number;
}

/** `PUT /reach/settings`. A relay's key may be left out to keep the one saved for that relay. */
export type ReachChoice =
  | { via: 'tunnel' }
  | { via: 'tailscale' }
  | { via: 'origin'; origin: string }
  | { via: 'relay'; url: string; key?: string };

/** `GET /reach/settings`. It never holds a relay's key. */
export interface ReachSettings {
  choice: ReachChoice;
  /** The flag that decides for this run, so that the choice cannot be changed. */
  fixedBy?: '--public-origin' | '--relay-url';
  hasRelayKey: boolean;
  tailscaleInstalled: boolean;
  /** Where the owner's own proxy should forward to. */
  guestOrigin: string;
}
