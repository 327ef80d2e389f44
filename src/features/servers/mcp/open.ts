import type { Connection, ConnectionOptions } from './connection.ts';
import { ServerProcess } from './process.ts';

/** Resolves once the server has answered the handshake and listed its tools. The SDK loads only now. */
export async function openConnection(options: ConnectionOptions): Promise<Connection> {
  const { launch } = options.plan;
  if ('url' in launch) return (await import('./http.ts')).openHttp(launch, options);

  const { StdioTransport } = await import('./stdio-transport.ts');
  const start = async (): Promise<InstanceType<typeof StdioTransport>> =>
    new StdioTransport(new ServerProcess(launch, await options.plan.startConfined?.()), options.log);
  // First, so that it boots while the SDK loads.
  const transport = await start();
  const { Connection, refusesLegacy } = await import('./connection.ts');
  const open = (over: typeof transport, era: 'legacy' | 'auto'): Promise<Connection> =>
    Connection.open({ transport: over, era, closeReason: () => over.closeReason }, options);
  // The older handshake goes first: probing for the newer one takes a second process, or can crash the only one.
  return open(transport, 'legacy').catch(async (error) => {
    if (!refusesLegacy(error)) throw error;
    return open(await start(), 'auto');
  });
}
