import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { atFileEnd } from './service.ts';
import { makeCertificate, standInProgram } from './stand-ins/program.ts';

/**
 * A stand-in for cloudflared that really forwards, on loopback:
 *
 *     const tunnel = await standInTunnel();
 *     const service = await startService({ env: tunnel.env });
 *     const browser = await launchChromium(tunnel.chromium);
 */
export async function standInTunnel() {
  const program = standInProgram('cloudflared');
  const ca = readFileSync(makeCertificate(program.folder, 'DNS:*.trycloudflare.com').cert);
  // Stands for the DNS: one port that leads to the newest connector, whatever its name.
  const front = createServer((guest) => {
    const port = program.launches().at(-1)?.port;
    if (port) pipeline(guest, connect(port, '127.0.0.1'), guest, () => {});
    else guest.destroy();
  }).listen(0, '127.0.0.1');
  await once(front, 'listening');
  atFileEnd(() => front.close());
  const { port } = front.address();

  return {
    /** `plan({fail: 'last words'})` makes launches fail; `plan({disconnected: true})` cuts it off from the edge. */
    ...program,
    env: { SHARELET_CLOUDFLARED: program.file, SHARELET_TUNNEL_DNS_SECONDS: '0' },
    chromium: { hostRules: [`MAP *.trycloudflare.com 127.0.0.1:${port}`], args: ['--ignore-certificate-errors'] },
    /** Calls a tunnel's address without looking it up. */
    async request(url, { method = 'GET', headers = {}, body } = {}) {
      const { host, pathname, search } = new URL(url);
      const target = { host: '127.0.0.1', port, servername: host, ca, agent: false, path: pathname + search };
      const [reply] = await once(
        https.request({ ...target, method, headers: { host, ...headers } }).end(body),
        'response',
      );
      return { status: reply.statusCode, headers: reply.headers, text: await text(reply) };
    },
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
