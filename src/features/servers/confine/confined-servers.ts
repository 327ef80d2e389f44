import { messageOf } from '../../../platform/contract/errors.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import type { ServerStatus } from '../contract/servers.ts';
import { ConfinedServer, type ConfinedServerOptions } from './confined-server.ts';
import type { Grant } from './grant.ts';
import { KeptFiles } from './kept-files.ts';
import { removeMountPoints } from './mount-points.ts';
import type { TurnRequest } from './turns.ts';

/** More are stopped as they fall idle, the least used first. */
const MOST_WARM = 8;
const WATCH_MILLISECONDS = 1000;
/** A call waits this long behind another link's before it gets a spare process, which then lasts until it is idle. */
const PATIENCE_MILLISECONDS = 2000;
const SPARE_MILLISECONDS = 60_000;

export interface ConfinedServersOptions extends Omit<ConfinedServerOptions, 'grant' | 'keptFiles' | 'onStatus'> {
  onStatus(): void;
  /** Asked now and then while no call is in progress. */
  onIdle(): void;
}

/** The confined processes of one server, one for each grant in use. They share its files, and so end together. */
export class ConfinedServers {
  isClosed = false;
  /** By grant, and a spare also by its holder. The most recently used is last. */
  readonly #servers = new Map<string, ConfinedServer>();
  readonly #keys = new WeakMap<Grant, string>();
  #lastUsed: ConfinedServer | undefined;
  readonly #stopping = new Map<ConfinedServer, Promise<void>>();
  readonly #keptFiles: KeptFiles;
  readonly #watch: NodeJS.Timeout;

  constructor(private readonly options: ConfinedServersOptions) {
    // After a kill they are still there.
    removeMountPoints(options.privateFolder);
    this.#keptFiles = new KeptFiles(options.note);
    // A server may also save between calls.
    this.#watch = setInterval(() => {
      try {
        if (![...this.#servers.values()].every(({ turns }) => turns.isIdle)) return;
        const isStale = ({ turns }: ConfinedServer): boolean => performance.now() - turns.leftAt > SPARE_MILLISECONDS;
        this.#drop([...this.#servers].filter(([key, server]) => key.includes(' ') && isStale(server)));
        this.#keptFiles.sync();
        options.onIdle();
      } catch (error) {
        options.note(messageOf(error));
      }
    }, WATCH_MILLISECONDS).unref();
  }

  /** That of the process which is doing best, as a fault in one link's grant must not stop the other links. */
  get status(): ServerStatus {
    const all = [...this.#servers.values()].map(({ server }) => server.status);
    const inState = (wanted: string): ServerStatus | undefined => all.find(({ state }) => state === wanted);
    return inState('ready') ?? inState('starting') ?? all[0] ?? { state: 'idle' };
  }

  get protocolVersion(): string | undefined {
    return [...this.#servers.values()].find(({ server }) => server.protocolVersion)?.server.protocolVersion;
  }

  find(grant: Grant): ConfinedServer | undefined {
    return this.#servers.get(this.#keyOf(grant));
  }

  /**
   * Resolves to a process in which it is now this holder's turn, or to nothing if that was stopped meanwhile. A link
   * keeps to one process, for the sake of what the server remembers, unless another link would hold it up.
   */
  async enter(grant: Grant, request: Omit<TurnRequest, 'patience'>): Promise<ConfinedServer | undefined> {
    if (this.isClosed) return undefined;
    const spareKey = `${this.#keyOf(grant)} ${request.holder}`;
    const spare = this.#servers.get(spareKey);
    let server = spare?.server.status.state === 'ready' ? spare : this.serverFor(grant);
    if (!(await server.turns.enter({ ...request, patience: spare ? undefined : PATIENCE_MILLISECONDS }))) {
      if (this.isClosed) return undefined;
      await this.serverFor(grant, spareKey).server.wake(request.signal);
      // One that cannot start twice, as for a lock on its database, leaves the call to wait after all.
      server = this.#servers.get(spareKey)?.server.status.state === 'ready' ? this.serverFor(grant, spareKey) : server;
      await server.turns.enter(request);
    }
    if ([...this.#servers.values()].includes(server)) return server;
    server.turns.leave(request.holder);
  }

  /** It is started by its first `wake`. */
  serverFor(grant: Grant, key = this.#keyOf(grant)): ConfinedServer {
    const server = this.#servers.get(key) ?? new ConfinedServer({ ...this.options, grant, keptFiles: this.#keptFiles });
    // The map is in the order of use, so the last one used need not move.
    if (server === this.#lastUsed) return server;
    this.#lastUsed = server;
    const isNew = !this.#servers.delete(key);
    if (isNew && this.#servers.size >= MOST_WARM) {
      this.#drop(
        [...this.#servers]
          .filter(([, { turns, server }]) => turns.isIdle && server.status.state !== 'starting')
          .slice(0, 1),
      );
    }
    this.#servers.set(key, server);
    return server;
  }

  /** Stops the processes of all other grants, once their calls have ended. */
  keepOnly(grants: Grant[]): void {
    const keys = new Set(grants.map((grant) => this.#keyOf(grant)));
    this.#drop([...this.#servers].filter(([key]) => !keys.has(key.split(' ')[0] as string)));
  }

  /** Whether all must start again before the process of this grant, or its spares, take a call. */
  async isOutdated(grant: Grant): Promise<boolean> {
    const key = this.#keyOf(grant);
    for (const [each, server] of this.#servers) if (each.startsWith(key) && (await server.isOutdated())) return true;
    return false;
  }

  hasPrivateLog(): boolean {
    return this.#keptFiles.hasPrivateLog();
  }

  beforeCall(): void {
    this.#keptFiles.sync('before');
  }

  /** What a call has written is in the real files before its caller hears of it. */
  afterCall(server: ConfinedServer): void {
    server.removeRedirects();
    this.#keptFiles.sync('after');
  }

  /** `gently` lets the calls in progress finish. */
  async close(gently: boolean): Promise<void> {
    this.isClosed = true;
    clearInterval(this.#watch);
    this.#drop([...this.#servers]);
    if (!gently) this.interrupt();
    await Promise.all(this.#stopping.values());
    this.#keptFiles.close();
    removeMountPoints(this.options.privateFolder);
  }

  /** Ends every call in progress, also those that a gentle stop is waiting for. */
  interrupt(): void {
    for (const { server } of [...this.#servers.values(), ...this.#stopping.keys()]) void server.stop();
  }

  #drop(entries: [string, ConfinedServer][]): void {
    for (const [key, server] of entries) {
      this.#servers.delete(key);
      const stopping = server.turns
        .enter({ holder: 'stop', isAlone: true })
        .then(() => server.stop())
        .catch((error) => this.options.note(messageOf(error)))
        .finally(() => {
          server.turns.leave('stop');
          this.#stopping.delete(server);
        });
      this.#stopping.set(server, stopping);
    }
  }

  #keyOf(grant: Grant): string {
    if (!this.#keys.has(grant)) this.#keys.set(grant, hashOf([grant.paths, grant.network]));
    return this.#keys.get(grant) as string;
  }
}
