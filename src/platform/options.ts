/** How one run of the service is set up: the flags of `sharelet start`. */
export interface ServiceOptions {
  dataDir: string;
  port?: number;
  guestPort?: number;
  executionLimit?: number;
  generationLimit?: number;
  cloudflared?: string;
  publicOrigin?: string;
  relayUrl?: string;
  /** The folder of the Hermes profile whose plugin starts it. */
  forHermes?: string;
}
