import type { Listing } from '../definition.ts';
import type { Plan } from '../launch.ts';
import type { ServerLog } from '../server-log.ts';
import type { Connection } from './connection.ts';
import type { SignIn } from './oauth.ts';
import { ServerProcess } from './process.ts';

export interface ConnectionOptions {
  plan: Plan;
  log: ServerLog;
  /** Gives up the opening. */
  signal: AbortSignal;
  signIn?: SignIn;
  /** Called when an open connection ends by itself. */
  onLost(error: Error): void;
  /** Called with the first list of tools and each that differs. Without it the server is never asked. */
  onListing?(listing: Listing): Promise<void>;
  /** The defaults are those in `limits`. */
  timing?: { quietSeconds: number; runSeconds: number };
}

/** Resolves once the server has answered the handshake and listed its tools. The SDK loads only now. */
export async function openConnection(options: ConnectionOptions): Promise<Connection> {
  const { launch } = options.plan;
  if ('url' in launch) return (await import('./http.ts')).openHttp(launch, options);

  const { StdioTransport } = await import('./stdio-transport.ts');
  const start = async (): Promise<InstanceType<typeof StdioTransport>> =>
    new StdioTransport((await options.plan.start?.()) ?? new ServerProcess(launch), options.log);
  // First, so that it boots while the SDK loads.
  const transport = await start();
  const { Connection, refusesLegacy } = await import('./connection.ts');
  const open = (over: typeof transport, era: 'legacy' | 'auto'): Promise<Connection> =>
    Connection.open({ transport: over, era, farewell: () => over.farewell }, options);
  // The older handshake goes first: probing for the newer one takes a second process, or can crash the only one.
  return open(transport, 'legacy').catch(async (error) => {
    if (!refusesLegacy(error)) throw error;
    return open(await start(), 'auto');
  });
}
