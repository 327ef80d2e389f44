import type { ProbeFailure } from '../probe.ts';
import { problem, Unreachable } from '../problems.ts';
import type { Reachability } from '../reconnect.ts';

const OPENING_SECONDS = 90;
const CHECK_SECONDS = 3;
const PROBE_SECONDS = 30;
/** A new connector means a new address, which ends every link already sent. So an old one gets a long time to heal. */
const PATIENCE_SECONDS = 600;
/** Cloudflare's status for a name that it has no tunnel behind. */
const NO_TUNNEL = 530;

export interface TunnelWatch {
  /** The tunnel's address, while the connector has a connection to Cloudflare. */
  connectedOrigin(): Promise<string | undefined>;
  probe?(origin: string): Promise<ProbeFailure | undefined>;
  /** How long a new name is left alone. Looked up too early, "no such name" is cached for up to half an hour. */
  dnsSeconds: number;
  /** Throws when the watch should end. Time is counted in pauses, so a computer's sleep uses up no patience. */
  pause(seconds: number): Promise<void>;
  report(reachability: Reachability): void;
}

/** Reports on one connector, and throws when it is worth replacing. */
export async function watchTunnel(watch: TunnelWatch): Promise<never> {
  const origin = await firstConnection(watch);
  watch.report({ state: 'opening', origin });
  await watch.pause(watch.dnsSeconds);

  let failure: ProbeFailure | undefined;
  let deadSeconds = 0;
  for (let age = 0; ; age += CHECK_SECONDS) {
    const connected = Boolean(await watch.connectedOrigin());
    if (connected && age % PROBE_SECONDS === 0) failure = await watch.probe?.(origin);
    // A tunnel that is full answers 429, and is alive.
    const silent = failure && failure.status !== 429 && problem('not_answering', failure.detail);
    const trouble = connected ? silent || undefined : problem('tunnel_disconnected');
    watch.report({ state: trouble ? 'unreachable' : 'reachable', origin, problem: trouble });

    // A failed lookup may be this computer's alone, while guests get through.
    deadSeconds = !connected || failure?.status === NO_TUNNEL ? deadSeconds + CHECK_SECONDS : 0;
    if (trouble && deadSeconds > PATIENCE_SECONDS) throw new Unreachable(trouble.code, trouble.detail);
    await watch.pause(CHECK_SECONDS);
  }
}

async function firstConnection({ connectedOrigin, pause }: TunnelWatch): Promise<string> {
  for (let waited = 0; waited < OPENING_SECONDS; waited += 0.25) {
    await pause(0.25);
    const origin = await connectedOrigin();
    if (origin) return origin;
  }
  throw new Unreachable('tunnel_disconnected');
}
