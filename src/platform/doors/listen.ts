import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import type { Setting } from '../store/settings.ts';

export interface ListenOptions {
  /** The owner's choice, which never gives way. 0 picks a free port. */
  asked: number | undefined;
  /** Tried when nothing was asked for. If it is taken, the port used instead is saved here. */
  usual: Setting<number>;
  /** Browsers try `::1` first for `localhost`, so nobody else may hold that port there. */
  alsoIpv6?: boolean;
}

/** Binds loopback and returns the port. */
export async function listen(server: Server, { asked, usual, alsoIpv6 }: ListenOptions): Promise<number> {
  const ipv6 = alsoIpv6 ? createServer((socket) => server.emit('connection', socket)) : undefined;

  async function bindLoopback(wanted: number): Promise<number | undefined> {
    if ((await bind(server, '127.0.0.1', wanted)) === 'taken') return undefined;
    const { port } = server.address() as AddressInfo;
    if (!ipv6 || (await bind(ipv6, '::1', port)) !== 'taken') return port;
    await once(server.close(), 'close');
    return wanted === 0 ? bindLoopback(0) : undefined;
  }

  const port = (await bindLoopback(asked ?? usual.get())) ?? (asked ? undefined : await bindLoopback(0));
  if (port === undefined)
    throw new Error(`Port ${asked} is in use or reserved. Choose another, or 0 for any free one.`);
  server.once('close', () => ipv6?.close());
  if (asked === undefined && port !== usual.get()) await usual.set(port);
  return port;
}

async function bind(server: Server, host: string, port: number): Promise<'bound' | 'taken' | 'absent'> {
  try {
    await once(server.listen({ host, port, backlog: 2048 }), 'listening');
    return 'bound';
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // Windows answers EACCES for a port that Hyper-V has reserved, and Linux for one below 1024.
    if (code === 'EADDRINUSE' || code === 'EACCES') return 'taken';
    if (host === '::1' && (code === 'EADDRNOTAVAIL' || code === 'EAFNOSUPPORT')) return 'absent';
    throw error;
  }
}
