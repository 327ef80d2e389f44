import { expect, vi } from 'vitest';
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
export function reachBecomes(service, state) {
  async function look() {
    const status = await service.owner('GET', '/reach');
    expect(status).toMatchObject({ state });
    return status;
  }
  // Unlike `expect.poll`, this works outside a test too.
  return vi.waitFor(look, { timeout: 30_000 });
}
