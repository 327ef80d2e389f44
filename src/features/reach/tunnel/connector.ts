import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type HelperProgram, startHelperProgram } from '../helper-program.ts';
import type { IngressContext } from '../ingress.ts';
import { probe } from '../probe.ts';
import { causeOf, Unreachable } from '../problems.ts';
import type { Reachability } from '../reconnect.ts';
import { verifiedCloudflared } from './download.ts';
import { officialDownloads, pins } from './release.ts';
import { watchTunnel } from './watch.ts';

/** cloudflared reads its flags from `TUNNEL_*` variables too, and has no business with the owner's keys. */
const inherited = /^(PATH|HOME|USERPROFILE|SYSTEMROOT|TMPDIR|TEMP|TMP|SSL_CERT_(FILE|DIR)|(HTTPS|NO)_PROXY)$/i;

/** Runs one cloudflared, and so holds one temporary address. */
export async function holdTunnel(
  { platform, guestOrigin, instance, cloudflared }: IngressContext,
  signal: AbortSignal,
  report: (reachability: Reachability) => void,
): Promise<never> {
  const folder = join(platform.paths.stateDir, 'tunnel');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // Ingress rules in the owner's own config would win over --url, and publish something else.
  const config = join(folder, 'config.yml');
  await writeFile(config, '{}\n');
  const pin = pins[`${process.platform} ${process.arch}`];
  const from = process.env.SHARELET_CLOUDFLARED_DOWNLOADS || officialDownloads;
  const file = cloudflared ?? (await verifiedCloudflared({ pin, from, folder, signal }));
  const metrics = `127.0.0.1:${await freePort()}`;
  signal.throwIfAborted();

  // HTTP/2, because where UDP is blocked QUIC is given an address that never answers.
  const flags = ['--no-autoupdate', '--protocol', 'http2', '--grace-period', '1s', '--metrics', metrics];
  const connector = startHelperProgram(file, ['tunnel', '--config', config, ...flags, '--url', guestOrigin], {
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name))),
  });
  const running = AbortSignal.any([signal, connector.ended]);
  try {
    return await watchTunnel({
      connectedOrigin: () => connectedOrigin(metrics),
      // The owner's own program need not be Cloudflare's, so nothing is looked up on its word.
      probe: cloudflared ? undefined : (origin) => probe(origin, instance),
      dnsSeconds: Number(process.env.SHARELET_TUNNEL_DNS_SECONDS || 20),
      pause: (seconds) => sleep(seconds * 1000, undefined, { signal: running }),
      report,
    });
  } catch (error) {
    throw connector.ended.aborted ? failureOf(connector) : error;
  } finally {
    await connector.end();
  }
}

/** Asked of the metrics port, never read from the log, where an error can quote an address that looks like one. */
async function connectedOrigin(metrics: string): Promise<string | undefined> {
  const ask = async (path: string): Promise<{ hostname?: string; readyConnections?: number }> =>
    (await fetch(`http://${metrics}${path}`, { signal: AbortSignal.timeout(5000) })).json();
  try {
    if (!(await ask('/ready')).readyConnections) return undefined;
    const { hostname } = await ask('/quicktunnel');
    return hostname ? new URL(`https://${hostname}`).origin : undefined;
  } catch {
    // The port opens only once Cloudflare has issued a name.
    return undefined;
  }
}

function failureOf({ ended, lines }: HelperProgram): Unreachable {
  if (ended.reason instanceof Error) return new Unreachable('connector_missing', causeOf(ended.reason));
  const complaints = lines.filter((line) => !/^\S+ (INF|DBG) /.test(line));
  if (complaints.some((line) => /429 Too Many|error code: 1015/.test(line)))
    return new Unreachable('tunnel_rate_limited');
  return new Unreachable(
    'tunnel_failed',
    complaints.at(-1)?.replace(/^\S+ (ERR|WRN|FTL) /, '') ?? 'cloudflared exited',
  );
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
