import { setTimeout as sleep } from 'node:timers/promises';
import { startHelperProgram } from '../helper-program.ts';
import { problem, Unreachable } from '../problems.ts';
import type { Reachability } from '../reconnect.ts';
import { askTailscale, findTailscale, tailscaleEnv } from './program.ts';

const funnelPorts = ['443', '8443', '10000'];

/** The parts that we read of Tailscale's `ipn.ServeConfig`. */
interface ServeConfig {
  TCP?: Record<string, unknown>;
  Web?: Record<string, { Handlers?: Record<string, { Proxy?: string }> }>;
  AllowFunnel?: Record<string, boolean>;
  Foreground?: Record<string, ServeConfig>;
}

interface FunnelOptions {
  target: string;
  lastOrigin: string | undefined;
  signal: AbortSignal;
}

/**
 * Runs `tailscale funnel` in the foreground. Tailscale drops such a route when its command ends,
 * and refuses one on a port in use, so no other route is ever replaced or removed.
 */
export async function holdFunnel(
  { target, lastOrigin, signal }: FunnelOptions,
  report: (reachability: Reachability) => Promise<void>,
): Promise<never> {
  const file = await findTailscale();
  if (!file) throw new Unreachable('tailscale_missing');
  const routes = async (): Promise<ServeConfig[]> => {
    const config = await askTailscale<ServeConfig>(file, ['funnel', 'status'], signal);
    return [config, ...Object.values(config.Foreground ?? {})];
  };
  const name = await machineName(file, signal);
  const port = choosePort(await routes(), name, lastOrigin);
  const { origin } = new URL(`https://${name}:${port}`);
  const isOurs = ({ Web, AllowFunnel }: ServeConfig): boolean =>
    Web?.[`${name}:${port}`]?.Handlers?.['/']?.Proxy === target && AllowFunnel?.[`${name}:${port}`] === true;

  const funnel = startHelperProgram(file, ['funnel', `--https=${port}`, target], { env: tailscaleEnv() });
  const running = AbortSignal.any([signal, funnel.ended]);
  try {
    for (let waits = 1; !(await routes()).some(isOurs); waits++) {
      // On first use the command prints a consent page, and waits for it.
      const url = funnel.lines.find((line) => /^https:\/\/login\.tailscale\.com\/\S+$/.test(line));
      if (url) await report({ state: 'unreachable', problem: { ...problem('funnel_consent', url), url } });
      else if (waits > 20) throw new Unreachable('funnel_failed', funnel.lines.at(-1));
      await sleep(Math.min(waits * 200, 3000), undefined, { signal: running });
    }
    do {
      await report({ state: 'reachable', origin });
      await sleep(30_000, undefined, { signal: running });
    } while ((await machineName(file, signal)) === name && (await routes()).some(isOurs));
    throw new Unreachable('funnel_failed', 'its route was changed from outside');
  } catch (error) {
    throw funnel.ended.aborted ? new Unreachable('funnel_failed', funnel.lines.slice(-5).join(' ')) : error;
  } finally {
    await funnel.end();
  }
}

async function machineName(file: string, signal: AbortSignal): Promise<string> {
  type Status = { BackendState?: string; Self?: { DNSName?: string } };
  const { BackendState, Self } = await askTailscale<Status>(file, ['status'], signal);
  if (BackendState !== 'Running' || !Self?.DNSName) throw new Unreachable('tailscale_stopped', BackendState);
  return Self.DNSName.replace(/\.$/, '');
}

/** Links already sent name the port used last, so that one is waited for rather than given up. */
function choosePort(routes: ServeConfig[], name: string, lastOrigin: string | undefined): string {
  const last = lastOrigin ? new URL(lastOrigin) : undefined;
  const candidates = last?.hostname === name ? [last.port || '443'] : funnelPorts;
  const port = candidates.find((candidate) => !routes.some(({ TCP }) => TCP?.[candidate]));
  if (!port) throw new Unreachable('funnel_port_taken', candidates.join(', '));
  return port;
}
