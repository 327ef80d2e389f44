import { expect } from 'vitest';
import { edgeFor } from './stand-ins/edge.ts';
import { standInProgram } from './stand-ins/program.ts';

/**
 * A stand-in for cloudflared that really forwards, on loopback:
 *
 *     const tunnel = await standInTunnel();
 *     const service = await startService({ env: tunnel.env });
 *     const browser = await launchChromium(tunnel.chromium);
 */
export async function standInTunnel() {
  const program = standInProgram('cloudflared');
  return {
    /** `plan({fail: 'last words'})` makes launches fail; `plan({disconnected: true})` cuts it off from the edge. */
    ...program,
    env: { SHARELET_CLOUDFLARED: program.file, SHARELET_TUNNEL_DNS_SECONDS: '0' },
    ...(await edgeFor(program, '*.trycloudflare.com')),
  };
}

/** Waits for the service's public address to be in a state, and returns its status. */
export async function reachBecomes(service, state) {
  let status = {};
  const look = async () => {
    status = await service.owner('GET', '/reach');
    return status;
  };
  await expect.poll(look).toMatchObject({ state });
  return status;
}
