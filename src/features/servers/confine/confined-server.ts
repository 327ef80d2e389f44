import { once } from 'node:events';
import { lstatSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../platform/contract/errors.ts';
import { entriesOf, realPath, statOf } from '../../../platform/sandbox/paths.ts';
import type { Confined, Policy } from '../../../platform/sandbox/policy.ts';
import { startConfined } from '../../../platform/sandbox/start.ts';
import { newId } from '../../../platform/system/keys.ts';
import { removeTree } from '../../../platform/system/remove-tree.ts';
import type { Tethered } from '../../../platform/system/tether.ts';
import type { Blocked } from '../contract/confinement.ts';
import type { Listing } from '../definition.ts';
import type { Plan } from '../launch.ts';
import { Server, type ServerOptions } from '../server.ts';
import { blockedIn } from './blocked.ts';
import { secretsInFile } from './file-secrets.ts';
import { sandboxesIn } from './folders.ts';
import type { Layout } from './layout.ts';
import { type PolicyOptions, preparePolicy } from './policy.ts';
import { Turns } from './turns.ts';
import { canMount } from './view.ts';

const KILL_MILLISECONDS = 2000;
/** Asking which loopback ports were refused starts a program, so for a failure of another kind it is done seldom. */
const ASK_PAUSE_MILLISECONDS = 1000;

export interface ConfinedServerOptions
  extends Omit<PolicyOptions, 'scratch' | 'runsFolder'>,
    Pick<ServerOptions, 'secrets' | 'hasWorked' | 'onStatus' | 'logLines'> {
  plan: Plan;
  onListing(listing: Listing): Promise<void>;
  onBlocked(blocked: Blocked[]): void;
}

interface Running {
  layout: Layout;
  policy: Policy;
  confined: Confined;
  stamps: string;
}

/** One warm process of a server, in a sandbox that shows one grant. */
export class ConfinedServer {
  readonly server: Server;
  readonly turns = new Turns();
  /** Where a run's folder is put for its turn, and where the process finds it. */
  readonly runsFolder: { folder: string; shownAt: string };
  /** What this very process offers. */
  listing: Listing | undefined;
  /** A call that was given up may still be at work in it. */
  mayBeBusy = false;
  readonly #scratch: string;
  #running: Running | undefined;
  #startedAt = 0;
  #askedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly options: ConfinedServerOptions) {
    const { paths, plan, onListing } = options;
    const id = newId();
    const runs = realPath(paths.runs);
    this.#scratch = join(realPath(sandboxesIn(paths)), id);
    // Without mounts it must lie in the runs folder itself, to which a server may have been told to keep.
    this.runsFolder = canMount
      ? { folder: join(this.#scratch, 'runs'), shownAt: runs }
      : { folder: join(runs, id), shownAt: join(runs, id) };
    this.server = new Server({
      ...options,
      plan: async () => ({
        ...plan,
        credentials: [...plan.credentials, ...this.#secretFiles().flatMap(secretsInFile)],
        startConfined: () => this.#start(),
      }),
      onListing: (listing) => {
        this.listing = listing;
        return onListing(listing);
      },
      // A start empties the runs' folder, where the holder of a turn may have put its files.
      isReserved: () => !this.turns.isIdle,
      onStartFailure: async (error) => void (await this.explain(messageOf(error), this.#startedAt, 'start')),
    });
  }

  /** Whether something that its mounts rest on has been replaced outside, or something new needs a guard. */
  async isOutdated(): Promise<boolean> {
    const running = this.#running;
    if (!running) return false;
    if (running.stamps !== this.#stampsOf(running.layout.watched)) return true;
    for (const guards of running.layout.guards) if (await guards.hasGrown()) return true;
    return false;
  }

  /** A `commondir` would make git read its settings from another folder, and no mount can guard a missing file. */
  removeRedirects(): void {
    for (const repository of this.#running?.layout.repositories ?? []) {
      const path = join(repository, 'commondir');
      if (this.#running?.layout.view.at(path) || !lstatSync(path, { throwIfNoEntry: false })) continue;
      rmSync(path, { recursive: true, force: true });
      this.options.note(`The server made ${path}, which would have steered git. It has been removed.`);
    }
  }

  /** Forgets what earlier calls were kept from. */
  async forgetBlocked(): Promise<void> {
    await this.#running?.confined.blockedHosts(true);
  }

  /** What confinement had to do with a failure, judged from the server's words and its log since then. */
  async explain(words: string, since: number, during: Blocked['during'], input?: string): Promise<Blocked[]> {
    if (!this.#running) return [];
    const { confined, layout, policy } = this.#running;
    const mayAsk =
      during !== 'run' ||
      /refused|connect|fetch/i.test(words.slice(0, 1000)) ||
      performance.now() - this.#askedAt > ASK_PAUSE_MILLISECONDS;
    if (mayAsk) this.#askedAt = performance.now();
    const hosts = await confined.blockedHosts(mayAsk);
    const text = [...this.server.log.printedSince(since), words].join('\n');
    const blocked = blockedIn({ text, hosts, during, input }, layout.view, policy.cwd, this.options.paths.dataDir);
    this.options.onBlocked(blocked);
    return blocked;
  }

  async stop(): Promise<void> {
    await this.server.stop();
    this.removeRedirects();
    for (const folder of [this.#scratch, this.runsFolder.folder]) await removeTree(folder);
  }

  async #start(): Promise<Tethered> {
    const { survey } = this.options;
    this.#startedAt = Date.now();
    this.removeRedirects();
    await removeTree(this.runsFolder.folder);
    for (const folder of [this.#scratch, this.runsFolder.folder]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    const places = { scratch: this.#scratch, runsFolder: this.runsFolder };
    const prepared = await preparePolicy({ ...this.options, ...places });
    const stamps = this.#stampsOf(prepared.layout.watched);
    const confined = await startConfined(prepared.policy, [survey.launch.command, ...survey.launch.args]);
    this.#running = { ...prepared, confined, stamps };
    this.mayBeBusy = false;
    const { child, signal } = confined;
    const exited = once(child, 'exit').catch(() => {});
    return {
      child,
      async end() {
        const force = setTimeout(signal, KILL_MILLISECONDS, 'SIGKILL');
        signal('SIGTERM');
        await exited;
        clearTimeout(force);
      },
    };
  }

  #secretFiles(): string[] {
    return this.options.grant.paths
      .filter(({ hasSecrets }) => hasSecrets)
      .flatMap(({ real, isFolder }) => (isFolder ? entriesOf(real).map(({ name }) => join(real, name)) : real));
  }

  /** A changed file of secrets has new values to mask. */
  #stampsOf(watched: string[]): string {
    const secrets = this.options.grant.paths.filter(({ hasSecrets }) => hasSecrets);
    // A disk may give a new file the number of the one that it replaces.
    const identities = watched.map(statOf).map((stats) => `${stats?.ino} ${stats?.birthtimeMs}`);
    return [...identities, ...secrets.map(({ real }) => statOf(real)?.mtimeMs)].join();
  }
}
