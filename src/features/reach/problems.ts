import type { ReachProblem, ReachProblemCode, ReachStatus } from '../../platform/address/contract/reach.ts';
import { messageOf } from '../../platform/contract/errors.ts';
import type { Finding } from '../../platform/overview/contract/overview.ts';

const explanations: Record<ReachProblemCode, string> = {
  platform_unsupported: 'Sharelet has no cloudflared download for this system. Install it and pass --cloudflared.',
  download_failed: 'cloudflared could not be downloaded. Check the internet connection.',
  checksum_mismatch: 'The downloaded cloudflared is not the release that Sharelet expects, so it was not run.',
  connector_missing: 'cloudflared could not be started. Check the file given with --cloudflared.',
  tunnel_failed: 'The tunnel failed.',
  tunnel_rate_limited: 'Cloudflare is refusing new tunnels from this network for now.',
  tunnel_disconnected: 'The tunnel has no connection to Cloudflare. It needs the internet, on outbound port 7844.',
  not_answering: 'The public address does not lead to Sharelet when tried from this computer.',
  tailscale_missing: 'Tailscale is not installed on this computer.',
  tailscale_stopped: 'Tailscale is not connected. Start it and sign in, with MagicDNS turned on.',
  funnel_consent: 'Funnel must first be allowed for this computer in your Tailscale account.',
  funnel_port_taken: 'Another Tailscale route is using the port that Sharelet needs.',
  funnel_failed: 'Tailscale could not open the Funnel.',
  relay_key_missing:
    "The relay's enrolment key is missing. Set SHARELET_RELAY_KEY, or choose the relay in the console.",
  relay_key_refused: 'The relay refused the enrolment key.',
  relay_unreachable: 'The relay cannot be reached.',
  failed: 'The public address could not be opened.',
};

export function problem(code: ReachProblemCode, detail?: string): ReachProblem {
  if (!detail) return { code, message: explanations[code] };
  return { code, message: `${explanations[code]} (${detail})`, detail };
}

export function findingsOf({ problem }: ReachStatus): Finding[] {
  if (!problem) return [];
  const remedy = problem.url
    ? `Open ${problem.url}`
    : 'Put that right and try again in the console, under Settings → Public address, or choose another way there.';
  return [{ problem: `Guests elsewhere cannot reach your links. ${problem.message}`, remedy }];
}

/** Ends an attempt to be reachable, with a cause that the owner can act on. */
export class Unreachable extends Error {
  readonly problem: ReachProblem;

  constructor(code: ReachProblemCode, detail?: string) {
    super(explanations[code]);
    this.problem = problem(code, detail);
  }
}

/** `fetch` says only "fetch failed" and keeps the reason in `cause`, and some network errors have only a code. */
export function causeOf(error: unknown): string {
  const cause = (error as Error).cause ?? error;
  return messageOf(cause) || String((cause as NodeJS.ErrnoException).code);
}
