import { resolve } from 'node:path';
import type { Pack } from '../../../packs/pack.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import type { JsonObject } from '../../platform/contract/json.ts';
import type { Platform } from '../../platform/platform.ts';
import { codeFile } from '../../platform/sandbox/paths.ts';
import { hashOf } from '../../platform/system/keys.ts';
import type { Vault } from '../../platform/vault/types.ts';
import type { Catalog } from './catalog.ts';
import { AllowanceStore } from './confine/allowances.ts';
import { SandboxCheck } from './confine/sandbox-check.ts';
import type { AllowanceChange } from './contract/confinement.ts';
import { fingerprintsOf, type Listing } from './definition.ts';
import { type HostedServer, hostedName, type ToolHost } from './hosted.ts';
import { launchDigest } from './identity.ts';
import type { Launch } from './launch.ts';
import { SignIn } from './mcp/oauth.ts';
import { servePack } from './packs.ts';
import { Planner } from './planner.ts';
import type { PoolOptions, ServerPool } from './pool.ts';
import { CredentialStore, SavedServers, type ServerRecord } from './saved-servers.ts';
import { secretsOf } from './secret-references.ts';
import { availabilityOf, Server } from './server.ts';
import type { Scope } from './toolbox.ts';

/**
 * One named server. A bundled pack has only `server`, one of Hermes's has `hosted`, and one of the owner's has the
 * other two.
 */
interface Member {
  server: Server | ServerPool;
  hosted?: HostedServer;
  record?: ServerRecord;
  signIn?: SignIn;
}

/** A server that the owner has connected. */
type Owned = Required<Omit<Member, 'hosted'>> & { server: ServerPool };

/** The bundled packs, the owner's servers and those granted in Hermes, by name. */
export class Registry {
  readonly planner: Planner;
  readonly allowances: AllowanceStore;
  readonly sandbox = new SandboxCheck();
  #scopes = new Map<string, Scope[]>();
  /** Hermes's servers that are no longer granted. */
  #leaving: Promise<unknown> = Promise.resolve();
  readonly #members = new Map<string, Member>();
  readonly #saved: SavedServers;
  readonly #credentials: CredentialStore;
  #callbackUrl = '';
  /** Loaded with the first server that is not a pack, since it brings the confinement code with it. */
  #Pool: typeof ServerPool | undefined;

  constructor(
    private readonly platform: Platform,
    readonly catalog: Catalog,
    private readonly secrets: Vault,
    packs: Pack[],
    private readonly host: () => ToolHost,
  ) {
    this.allowances = new AllowanceStore(platform);
    this.#saved = new SavedServers(platform.store);
    this.#credentials = new CredentialStore(secrets);
    this.planner = new Planner(this.#credentials, secrets, launchDigest(platform.sign));
    for (const pack of packs)
      this.#members.set(pack.name, { server: servePack(pack, catalog, platform.changes, secrets) });
    secrets.onChange((name) => {
      for (const { record } of this.#members.values()) {
        if (record && secretsOf(record.identity).includes(name)) this.poolOf(record.name)?.reload();
      }
    });
  }

  /** Lists the tools that each saved server last offered. It starts none. */
  async loadSaved(): Promise<void> {
    for (const { record, listing } of this.#saved.all()) {
      await this.#loadPool();
      this.#register(record, listing);
    }
  }

  start(callbackUrl: string): void {
    this.#callbackUrl = callbackUrl;
    for (const name of this.#members.keys()) this.poolOf(name)?.reload();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#leaving, ...[...this.#members.values()].map(({ server }) => server.stop())]);
  }

  /** Nothing for a pack, or a plugin of Hermes's. */
  poolOf(name: string): ServerPool | undefined {
    const server = this.find(name)?.server;
    return server instanceof Server ? undefined : server;
  }

  packOf(name: string): Server | undefined {
    const server = this.find(name)?.server;
    return server instanceof Server ? server : undefined;
  }

  setScopes(scopes: Map<string, Scope[]>): void {
    this.#scopes = scopes;
    for (const name of this.#members.keys()) this.poolOf(name)?.setScopes(scopes.get(name) ?? []);
  }

  async setHosted(servers: Map<string, HostedServer>): Promise<void> {
    if (servers.size > 0) await this.#loadPool();
    for (const [name, member] of this.#members) {
      if (!member.hosted || servers.has(name)) continue;
      this.#members.delete(name);
      this.#leaving = Promise.all([this.#leaving, member.server.stop()]).then(() => {});
      this.platform.changes.emit('servers');
    }
    for (const [name, hosted] of servers) {
      const member = this.find(name) ?? this.#registerHosted(name);
      const isChanged = hashOf(member.hosted?.identity) !== hashOf(hosted.identity);
      member.hosted = hosted;
      if (isChanged && this.#callbackUrl) this.poolOf(name)?.reload();
    }
  }

  /** Takes effect at once, which ends the server's runs. */
  async allow(name: string, change: AllowanceChange): Promise<void> {
    const { server } = this.get(name);
    if (server instanceof Server)
      throw new Refusal('conflict', `"${name}" is a bundled pack, which cannot be changed.`);
    if (server.assessment.confinement === 'remote')
      throw new Refusal('conflict', `"${name}" runs on another computer, so there is nothing to confine.`);
    this.allowances.check(name, change);
    await this.allowances.change(name, change);
    server.refresh();
  }

  find(name: string): Member | undefined {
    return this.#members.get(name);
  }

  get(name: string): Member {
    const member = this.find(name);
    if (!member) throw new Refusal('not_found', `No server is named "${name}". "sharelet servers" lists them.`);
    return member;
  }

  /** The name under which a config file's server is connected, if it is. */
  nameOf(config: ServerRecord['config']): string | undefined {
    return [...this.#members].find(([, { record }]) => isSameEntry(record?.config, config))?.[0];
  }

  names(): string[] {
    return [...this.#members.keys()];
  }

  /** Refuses a name that belongs to a pack or, unless it may be replaced, to another server. */
  checkName({ name, config, identity }: ServerRecord, replace: boolean): void {
    if (hostedName.test(name))
      throw new Refusal('conflict', `"${name}" would name tools of Hermes. Choose another name.`);
    const member = this.find(name);
    if (!member) return;
    const { record } = member;
    if (!record) throw new Refusal('conflict', `"${name}" is the name of a bundled pack. Choose another name.`);
    const isSame = config ? isSameEntry(record.config, config) : hashOf(record.identity) === hashOf(identity);
    if (!replace && !isSame && this.catalog.of(name).length > 0) {
      throw new Refusal('conflict', `Another server is already named "${name}". Remove it, or choose another name.`);
    }
  }

  /** Saves a server, in place of any of that name, and starts it. `typed` is its launch, unless a file has that. */
  async add(record: ServerRecord, allow: AllowanceChange, typed?: Launch): Promise<void> {
    const { name, config } = record;
    this.allowances.check(name, allow);
    await this.#loadPool();
    // Going without confinement was decided for another program.
    const isSame = hashOf(this.find(name)?.record?.identity) === hashOf(record.identity);
    await this.allowances.change(name, { ...allow, unconfined: allow.unconfined ?? (isSame ? undefined : false) });
    if (!config || !isSameEntry(this.find(name)?.record?.config, config)) {
      this.#credentials.of(name, 'values').set(undefined);
    }
    this.planner.forgetLent(name);
    this.#credentials.of(name, 'launch').set(typed);
    await Promise.all([this.#saved.save(record), this.#record('server.connected', name)]);
    const member = this.find(name) ?? this.#register(record);
    member.record = record;
    member.server.restart();
  }

  async remove(name: string): Promise<void> {
    const { server } = this.#owned(name);
    this.planner.forgetLent(name);
    this.#credentials.forget(name);
    await Promise.all([this.#saved.remove(name), this.allowances.forget(name), this.#record('server.removed', name)]);
    this.#members.delete(name);
    const stopped = server.stop();
    this.catalog.remove(name);
    await stopped;
  }

  async reconnect(name: string, startSeconds?: number): Promise<void> {
    if (startSeconds) await this.#update(name, { startSeconds });
    this.get(name).server.restart();
  }

  async approve(name: string, fingerprint: string): Promise<void> {
    const { server, record } = this.#owned(name);
    const identity = await this.planner.presentIdentity(record);
    if (hashOf(identity) !== fingerprint) {
      if (server.status.state === 'needs_approval') server.restart();
      throw new Refusal('conflict', 'The config file has changed again since it was shown. Review it once more.');
    }
    await Promise.all([
      this.catalog.movePins(name, record.identity, identity),
      this.#update(name, { identity }),
      this.#record('server.approved', name),
    ]);
    server.restart();
  }

  supply(name: string, values: Record<string, string>, options: { save: boolean }): void {
    const { server, record } = this.#owned(name);
    if (!record.config) throw new Refusal('conflict', `"${name}" has no config file that could ask for a value.`);
    this.planner.supply(name, values, options);
    server.restart();
  }

  /** The server whose sign-in is waiting for a browser to come back with this `state`. */
  awaiting(state: string): string | undefined {
    return [...this.#members].find(([, { signIn }]) => signIn?.awaits(state))?.[0];
  }

  /** Writes of one turn share a commit. Only the name is recorded, as a launch can hold a credential. */
  #record(event: string, name: string): Promise<void> {
    return this.platform.store.write(() => this.platform.ledger.record({ event, actor: 'owner', subject: name }));
  }

  #owned(name: string): Owned {
    const member = this.get(name);
    if (member.hosted) throw new Refusal('conflict', `"${name}" is Hermes's. Change it in Hermes's config.yaml.`);
    if (!member.record) throw new Refusal('conflict', `"${name}" is a bundled pack, which cannot be changed.`);
    return member as Owned;
  }

  async #update(name: string, change: Partial<ServerRecord>): Promise<void> {
    const member = this.#owned(name);
    const record = { ...member.record, ...change };
    await this.#saved.save(record);
    member.record = record;
  }

  #register(record: ServerRecord, lastListing?: Listing): Member {
    const { name } = record;
    const signIn = new SignIn(this.#credentials.of(name, 'oauth'), () => this.#callbackUrl);
    const isRegistered = (): boolean => this.find(name) === member;
    const server = this.#newPool(name, {
      signIn,
      storedLaunch: () => member.record.identity as unknown as Launch,
      nameIn: (listing, tool) => (fingerprintsOf(listing).has(tool.fingerprint) ? tool.name : undefined),
      hasWorked: lastListing !== undefined,
      plan: () => this.planner.plan(member.record),
      mayStart: async () => !signIn.isUnfinished && this.planner.mayStart(member.record),
      onStatus: (status) => {
        if (isRegistered()) this.catalog.setAvailability(name, availabilityOf(status));
        this.platform.changes.emit('servers');
      },
      onListing: async (listing) => {
        await Promise.all([this.catalog.pinAtFirstSight(name, listing), this.#saved.saveListing(name, listing)]);
        if (isRegistered()) this.catalog.show(name, listing);
        this.platform.changes.emit('servers');
      },
    });
    const member: Owned = { server, record, signIn };
    this.#members.set(name, member);
    if (lastListing) this.catalog.show(name, lastListing);
    return member;
  }

  /** Hermes lists its tools, and says whether they are available. */
  #registerHosted(name: string): Member {
    const hosted = (): HostedServer => member.hosted as HostedServer;
    const server = this.#newPool(name, {
      hasWorked: true,
      storedLaunch: () => hosted().launch,
      plan: async () => (await import('./hosted-plan.ts')).planHosted(hosted()),
      nameIn: (listing, tool) => hosted().nameIn(listing, tool),
      host: (...call) => this.host().call(...call),
      onStatus: () => this.platform.changes.emit('servers'),
      onListing: async () => {},
    });
    const member: Member = { server };
    this.#members.set(name, member);
    return member;
  }

  async #loadPool(): Promise<void> {
    this.#Pool ??= (await import('./pool.ts')).ServerPool;
  }

  /** `#loadPool` must have finished. */
  #newPool(
    name: string,
    own: Omit<PoolOptions, 'name' | 'paths' | 'secrets' | 'allowances' | 'sandbox' | 'otherPrograms'>,
  ): ServerPool {
    const { platform, secrets, allowances, sandbox } = this;
    const otherPrograms = (): string[] =>
      [...this.#members.values()].flatMap(({ record }) => (record ? scriptsIn(record.identity) : []));
    const Pool = this.#Pool as typeof ServerPool;
    const pool = new Pool({ ...own, name, paths: platform.paths, secrets, allowances, sandbox, otherPrograms });
    pool.setScopes(this.#scopes.get(name) ?? []);
    return pool;
  }
}

/** The code files that a launch names. */
function scriptsIn({ command, args, cwd }: JsonObject): string[] {
  const words = [command, args]
    .flat()
    .filter((word): word is string => typeof word === 'string' && codeFile.test(word));
  return words.map((word) => resolve(typeof cwd === 'string' ? cwd : '/', word));
}

function isSameEntry(a: ServerRecord['config'], b: ServerRecord['config']): boolean {
  return a?.file === b?.file && a?.entry === b?.entry && a?.project === b?.project;
}
