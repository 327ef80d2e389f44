import { hashOf } from '../../core/keys.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { ServerStatus } from '../../protocol/servers.ts';
import { ConfinedServer, type ConfinedServerOptions } from './confined-server.ts';
import type { Grant } from './grant.ts';
import { KeptFiles } from './kept-files.ts';

/** More are stopped as they fall idle, the least used first. */
const MOST_WARM = 8;
const WATCH_MILLISECONDS = 1000;
/** A look at the watched paths is trusted for this many times as long as it took, which bounds its share of the time. */
const TRUST_FACTOR = 40;

export interface ConfinedServersOptions extends Omit<ConfinedServerOptions, 'grant' | 'keptFiles' | 'onStatus'> {
  onStatus(): void;
  /** Asked now and then while no call is in progress. */
  onIdle(): void;
}

/** The confined processes of one server, one for each grant in use. They share its files, and so end together. */
export class ConfinedServers {
  isClosed = false;
  /** The most recently used last. */
  readonly #servers = new Map<string, ConfinedServer>();
  readonly #keys = new WeakMap<Grant, string>();
  readonly #stopping = new Map<ConfinedServer, Promise<void>>();
  readonly #keptFiles: KeptFiles;
  readonly #watch: NodeJS.Timeout;
  #trustedUntil = 0;

  constructor(private readonly options: ConfinedServersOptions) {
    this.#keptFiles = new KeptFiles(options.note);
    // A server may also save between calls.
    this.#watch = setInterval(() => {
      try {
        if (![...this.#servers.values()].every(({ turns }) => turns.isIdle)) return;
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

  /** It is started by its first `wake`. */
  serverFor(grant: Grant): ConfinedServer {
    const key = this.#keyOf(grant);
    const server = this.#servers.get(key) ?? new ConfinedServer({ ...this.options, grant, keptFiles: this.#keptFiles });
    this.#servers.delete(key);
    if (this.#servers.size >= MOST_WARM)
      this.#drop([...this.#servers].filter(([, { turns }]) => turns.isIdle).slice(0, 1));
    this.#servers.set(key, server);
    return server;
  }

  /** Whether a process is still one of these, and not being stopped. */
  has(server: ConfinedServer): boolean {
    return !this.isClosed && [...this.#servers.values()].includes(server);
  }

  /** Stops the processes of all other grants, once their calls have ended. */
  keepOnly(grants: Grant[]): void {
    const keys = new Set(grants.map((grant) => this.#keyOf(grant)));
    this.#drop([...this.#servers].filter(([key]) => !keys.has(key)));
  }

  isOutdated(): boolean {
    const startedAt = performance.now();
    if (startedAt < this.#trustedUntil) return false;
    if (this.#keptFiles.hasPrivateLog() || [...this.#servers.values()].some((each) => each.isOutdated())) return true;
    this.#trustedUntil = startedAt + TRUST_FACTOR * (performance.now() - startedAt);
    return false;
  }

  beforeCall(): void {
    this.#keptFiles.sync();
  }

  /** What a call has written is in the real files before its caller hears of it. */
  afterCall(server: ConfinedServer): void {
    server.removeRedirects();
    this.#keptFiles.sync({ mayDelete: true });
  }

  /** `gently` lets the calls in progress finish. */
  async close(gently: boolean): Promise<void> {
    this.isClosed = true;
    clearInterval(this.#watch);
    this.#drop([...this.#servers]);
    if (!gently) this.interrupt();
    await Promise.all(this.#stopping.values());
    this.#keptFiles.close();
  }

  /** Ends every call in progress, also those that a gentle stop is waiting for. */
  interrupt(): void {
    for (const { server } of [...this.#servers.values(), ...this.#stopping.keys()]) void server.stop();
  }

  #drop(entries: [string, ConfinedServer][]): void {
    for (const [key, server] of entries) {
      this.#servers.delete(key);
      const stopping = Promise.resolve(server.turns.enter(true))
        .then(() => server.stop())
        .catch((error) => this.options.note(messageOf(error)))
        .finally(() => {
          server.turns.leave();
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
