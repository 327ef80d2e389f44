import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf } from '../core/keys.ts';
import type { Paths } from '../core/paths.ts';
import {
  allowanceLimits,
  type Blocked,
  type ConfinementHold,
  type GuestReach,
  type ServerConfinement,
} from '../protocol/confinement.ts';
import { messageOf } from '../protocol/errors.ts';
import type { JsonObject } from '../protocol/json.ts';
import type { ServerStatus } from '../protocol/servers.ts';
import type { AllowanceStore } from './confine/allowances.ts';
import { callConfined, takeTurnIn } from './confine/call.ts';
import type { ConfinedServer } from './confine/confined-server.ts';
import { ConfinedServers } from './confine/confined-servers.ts';
import { type Grant, reachOf } from './confine/grant.ts';
import { Grants } from './confine/grants.ts';
import { holdFor, type Place, placeOf } from './confine/holds.ts';
import { realPath } from './confine/paths.ts';
import type { SandboxCheck } from './confine/sandbox-check.ts';
import { surveyOf } from './confine/survey.ts';
import type { Listing } from './definition.ts';
import type { Launch, Plan } from './launch.ts';
import { unlessAborted } from './mcp/unless-aborted.ts';
import { Server, type ServerOptions } from './server.ts';
import type { ServerLog } from './server-log.ts';
import type { Call, CallOutcome, GuestRun, Scope, Tool, Turn } from './toolbox.ts';

export interface PoolOptions
  extends Required<Pick<ServerOptions, 'plan' | 'onStatus' | 'onListing' | 'secrets' | 'hasWorked'>>,
    Pick<ServerOptions, 'signIn'> {
  name: string;
  paths: Paths;
  allowances: AllowanceStore;
  sandbox: SandboxCheck;
  /** Judged from the stored launch, until a plan shows the whole of it. */
  place(): Place;
  /** The name under which a process offers this tool, if it offers it as it was pinned. */
  nameIn(listing: Listing, tool: Tool): string | undefined;
  otherPrograms(): string[];
  /** Takes the calls that are not confined, for a server that another program keeps running. */
  host?(tool: Tool, args: JsonObject, call: Call): Promise<CallOutcome>;
}

/** `renew` starts the confined processes again once their calls have ended, and `restart` ends those calls. */
type Reason = 'links' | 'renew' | 'restart';

const MOST_TRIES = 3;

/**
 * All the processes of one of the owner's servers. While no link uses it, that is one with the owner's access.
 * Otherwise they are confined, and agents use them too, so that the server has one state.
 */
export class ServerPool {
  readonly log: ServerLog;
  readonly privateFolder: string;
  status: ServerStatus = { state: 'idle' };
  readonly #plain: Server;
  readonly #seats = new WeakMap<Turn, [ConfinedServers, ConfinedServer]>();
  readonly #blocked = new Map<string, Blocked>();
  #isPlainOn = false;
  #confined: ConfinedServers | undefined;
  #closing: ConfinedServers | undefined;
  #scopes = new Map<string, Scope>();
  #mayWriteFolders = false;
  #launch: Launch | undefined;
  #surveying: Promise<Grants | undefined> | undefined;
  #grants: Grants | undefined;
  /** Why it could not be made ready for confinement. */
  #fault: string | undefined;
  #settling: Promise<void> | undefined;
  #isSwitching = false;
  #hasWorked: boolean;
  #life: 'new' | 'started' | 'stopped' = 'new';

  constructor(private readonly options: PoolOptions) {
    this.privateFolder = join(realPath(options.paths.homes), hashOf(options.name).slice(0, 16));
    this.#plain = new Server({ ...options, plan: () => this.#planPlain(), onStatus: () => this.#report() });
    this.log = this.#plain.log;
    this.#hasWorked = options.hasWorked;
  }

  get protocolVersion(): string | undefined {
    return (this.#confined ?? this.#plain).protocolVersion;
  }

  get confinement(): ServerConfinement {
    const { allowances, name } = this.options;
    if (this.#place === 'remote') return 'remote';
    return allowances.of(name).unconfined || this.#obstacle() ? 'unconfined' : 'confined';
  }

  get isShared(): boolean {
    return this.#scopes.size > 0;
  }

  get blocked(): Blocked[] {
    return [...this.#blocked.values()];
  }

  /** Why a link with this scope, or any link, takes no run. */
  holdOf(scope?: Scope): ConfinementHold | undefined {
    if (this.#runsAsItIs()) return undefined;
    return this.#obstacle() ?? (scope || this.#scopes.size > 0 ? this.#grantFor(scope)?.hold : undefined);
  }

  /** Nothing until the launch has been surveyed. */
  reachOf(scope: Scope): GuestReach | undefined {
    const { confinement } = this;
    if (confinement !== 'confined') return { kind: confinement };
    const grant = this.#grantFor(scope);
    return grant && reachOf(grant);
  }

  /** Finds out what confinement would mean for it, without starting it that way. */
  async survey(): Promise<void> {
    if (this.#place !== 'remote') await this.options.sandbox.check();
    if (this.options.host && !this.#launch) await this.#plan().catch(() => {});
    if (this.confinement === 'confined') await this.#surveyed().catch(() => {});
  }

  /** The scopes of all the open links to its tools. */
  setScopes(scopes: Scope[]): void {
    const isSame = scopes.length === this.#scopes.size && scopes.every(({ key }) => this.#scopes.has(key));
    if (isSame) return;
    this.#scopes = new Map(scopes.map((scope) => [scope.key, scope]));
    this.#mayWriteFolders = scopes.some(({ isReadOnly }) => !isReadOnly);
    if (this.#life === 'started') this.#reconcile('links');
  }

  /** Starts afresh, ending any calls in progress. */
  restart(): void {
    if (this.#life === 'stopped') return;
    this.#life = 'started';
    this.#isSwitching = true;
    this.#closing?.interrupt();
    this.#reconcile('restart');
    this.#report();
  }

  /** Applies changed allowances. Only a server that no link uses is left running. */
  refresh(): void {
    this.#grants?.forget();
    if (this.#scopes.size > 0) this.restart();
    else this.#report();
  }

  /** Resolves once the server is ready or down. */
  async wake(signal?: AbortSignal): Promise<void> {
    if (this.#life === 'new') this.restart();
    while (this.#settling) await unlessAborted(this.#settling, signal);
    if (this.#confined) await this.#warmUp(this.#confined)?.server.wake(signal);
    else if (this.#isPlainOn) await this.#plain.wake(signal);
  }

  async stop(): Promise<void> {
    this.#life = 'stopped';
    this.#closing?.interrupt();
    this.#reconcile('restart');
    await this.#settling;
  }

  /** Whether a run with no files would go straight to a process. */
  isReadyFor({ scope, isTrial }: GuestRun): boolean {
    if (this.#settling || isTrial) return false;
    const grant = this.#confined && this.#grantFor(scope);
    const found = grant && this.#confined?.find(grant);
    return found ? found.turns.isOpen && found.server.status.state === 'ready' : this.#runsAsItIs();
  }

  /** Waits for the process that fits a guest's run, or without one an agent's call. Throws why there is none. */
  async takeTurn(guest: GuestRun | undefined, signal: AbortSignal): Promise<Turn> {
    if (guest && !this.#scopes.has(guest.scope.key)) this.setScopes([...this.#scopes.values(), guest.scope]);
    if (this.#life === 'new') this.restart();
    for (let tries = 1; tries <= MOST_TRIES; tries++) {
      while (this.#settling) await unlessAborted(this.#settling, signal);
      const confined = this.#confined;
      if (!confined || (!guest && this.options.host)) {
        if (this.#isPlainOn) await this.#plain.wake(signal);
        if (!this.#settling && !this.#confined && (!guest || this.#runsAsItIs()))
          return { masking: this.#plain.masking, end() {} };
        if (!guest && this.options.host) return { end() {} };
        if (tries > 1) break;
        this.#reconcile('links');
        continue;
      }
      if (confined.isOutdated() || this.holdOf()) {
        this.#reconcile('renew');
        continue;
      }
      const grant = this.#grantFor(guest?.scope) as Grant;
      if (grant.hold) break;
      const server = confined.serverFor(grant);
      const turn = await takeTurnIn(confined, server, guest, signal);
      if (!turn) continue;
      this.#seats.set(turn, [confined, server]);
      return turn;
    }
    const problem = 'problem' in this.status ? this.status.problem : 'What the server is lent keeps changing.';
    throw new Error(this.holdOf(guest?.scope)?.message ?? this.#fault ?? problem);
  }

  async call(tool: Tool, args: JsonObject, call: Call): Promise<CallOutcome> {
    const { guest } = call;
    let turn = guest?.turn;
    try {
      turn ??= await this.takeTurn(guest, call.signal);
    } catch (error) {
      return {
        kind: 'unsent',
        detail: call.signal.aborted ? 'The call ended before its server was ready.' : messageOf(error),
      };
    }
    try {
      const seat = this.#seats.get(turn);
      if (seat) return await callConfined(...seat, (listing) => this.options.nameIn(listing, tool), args, call);
      const guarded = guest ? { ...call, maySend: () => this.#runsAsItIs() && call.maySend() } : call;
      return await (this.options.host?.(tool, args, guarded) ?? this.#plain.call(tool.name, args, guarded));
    } finally {
      if (turn !== guest?.turn) turn.end();
    }
  }

  get #place(): Place {
    return this.#launch ? placeOf(this.#launch) : this.options.place();
  }

  /** Whether guests' runs may go to the server as the owner runs it. */
  #runsAsItIs(): boolean {
    return this.#place === 'remote' || this.options.allowances.of(this.options.name).unconfined;
  }

  #obstacle(): ConfinementHold | undefined {
    const { name, sandbox } = this.options;
    const place = this.#place;
    if (place !== 'local') return place === 'remote' ? undefined : holdFor(name, { reason: place });
    return sandbox.obstacle ? holdFor(name, { reason: 'no_sandbox', detail: sandbox.obstacle }) : undefined;
  }

  /** An agent keeps its right to write, whichever tools are shared. */
  #grantFor(scope: Scope | undefined): Grant | undefined {
    return this.#grants?.for(scope, !scope?.isReadOnly || this.#mayWriteFolders);
  }

  async #plan(): Promise<Plan> {
    const plan = await this.options.plan();
    if (hashOf(plan.launch) !== hashOf(this.#launch)) this.#surveying = undefined;
    this.#launch = plan.launch;
    return plan;
  }

  async #planPlain(): Promise<Plan> {
    const plan = await this.#plan();
    if (existsSync(this.privateFolder)) await this.#carryOut();
    return plan;
  }

  #surveyed(): Promise<Grants | undefined> {
    const launch = this.#launch;
    if (!launch || 'url' in launch) return Promise.resolve(undefined);
    const { name: server, paths, allowances } = this.options;
    this.#surveying ??= surveyOf(launch).then((survey) => {
      this.#grants = new Grants(survey, { server, paths, allowances, privateFolder: this.privateFolder });
      return this.#grants;
    });
    return this.#surveying;
  }

  async #carryOut(): Promise<void> {
    try {
      await (await this.#surveyed())?.carryOut();
    } catch (error) {
      this.log.add('sharelet', `Its state could not be moved out of ${this.privateFolder}: ${messageOf(error)}`);
    }
  }

  #reconcile(reason: Reason): void {
    const settling = Promise.resolve(this.#settling)
      .then(() => this.#settle(reason))
      .catch((error) => this.log.add('sharelet', messageOf(error)))
      .finally(() => {
        if (this.#settling !== settling) return;
        [this.#settling, this.#isSwitching] = [undefined, false];
        this.#report();
      });
    this.#settling = settling;
  }

  /** Brings what runs in line with the links and the allowances. One runs at a time. */
  async #settle(reason: Reason): Promise<void> {
    const isOn = (): boolean => this.#life === 'started';
    if (isOn() && this.#scopes.size > 0 && this.#place === 'local') await this.options.sandbox.check();
    const isWanted = (): boolean => isOn() && this.#scopes.size > 0 && !this.#runsAsItIs() && !this.#obstacle();
    if (this.#confined && (reason !== 'links' || !isWanted())) {
      [this.#closing, this.#confined, this.#isSwitching] = [this.#confined, undefined, true];
      await this.#closing.close(reason !== 'restart').catch((error) => this.log.add('sharelet', messageOf(error)));
      this.#closing = undefined;
      if (isOn()) await this.#carryOut();
    }
    if (reason === 'restart') {
      [this.#launch, this.#surveying, this.#grants] = [undefined, undefined, undefined];
      this.#blocked.clear();
    }
    if (isWanted() && !this.#confined) this.#confined = await this.#confine();
    const needsPlain = isOn() && !this.#confined && !this.options.host;
    if (needsPlain && (reason === 'restart' || !this.#isPlainOn)) this.#plain.restart();
    if (!needsPlain && this.#isPlainOn) {
      this.#isSwitching = true;
      await this.#plain.stop({ gently: reason !== 'restart' });
    }
    this.#isPlainOn = needsPlain;
    if (!this.#confined) return;
    const grants = [undefined, ...this.#scopes.values()].map((scope) => this.#grantFor(scope) as Grant);
    this.#confined.keepOnly(grants);
    void this.#warmUp(this.#confined)?.server.wake();
  }

  /** Resolves to nothing if the owner must do something first. */
  async #confine(): Promise<ConfinedServers | undefined> {
    const { sandbox, allowances, name, otherPrograms } = this.options;
    this.#fault = undefined;
    try {
      const plan = await this.#plan();
      if (!this.#isPlainOn) await this.#carryOut();
      const grants = this.confinement === 'confined' ? await this.#surveyed() : undefined;
      if (!grants || this.holdOf()) return undefined;
      const { survey } = grants;
      return new ConfinedServers({
        ...{ ...this.options, plan, survey, privateFolder: this.privateFolder, logLines: this.log.kept },
        hasWorked: this.#hasWorked,
        hide: allowances.of(name).hide,
        otherPrograms: otherPrograms(),
        hasOverlays: survey.caches.length > 0 && (await sandbox.hasOverlays()),
        note: (text) => this.log.add('sharelet', text),
        onStatus: () => this.#report(),
        onBlocked: (blocked) => this.#noteBlocked(blocked),
        onIdle: () => {
          const isDue = this.#confined?.isOutdated() || this.holdOf() || grants.newState().length > 0;
          if (isDue && !this.#settling) this.#reconcile('renew');
        },
      });
    } catch (error) {
      this.#surveying = undefined;
      this.#fault = `It could not be made ready for guests: ${this.log.redact(messageOf(error))}`;
      this.log.add('sharelet', this.#fault);
      return undefined;
    }
  }

  /** The process of the newest link that is not held. Each other one starts with its link's first run. */
  #warmUp(confined: ConfinedServers): ConfinedServer | undefined {
    const scope = [...this.#scopes.values()].findLast((each) => !this.holdOf(each));
    const grant = this.#grantFor(scope);
    return grant && !confined.isClosed ? confined.serverFor(grant) : undefined;
  }

  /** What guests cause never displaces what the owner has been offered. */
  #noteBlocked(blocked: Blocked[]): void {
    for (const entry of blocked) {
      if (entry.during !== 'run' || !this.#blocked.has(entry.target)) this.#blocked.set(entry.target, entry);
      const oldest = this.blocked.find(({ during }) => during === 'run') ?? this.blocked[0];
      if (oldest && this.#blocked.size > allowanceLimits.blocked) this.#blocked.delete(oldest.target);
    }
    if (blocked.length > 0) this.#report();
  }

  #report(): void {
    const resting: ServerStatus = this.#fault ? { state: 'failed', problem: this.#fault } : { state: 'idle' };
    const active = this.#confined?.status ?? (this.options.host ? resting : this.#plain.status);
    this.status = this.#isSwitching ? { state: 'starting' } : active;
    this.#hasWorked ||= active.state === 'ready';
    this.options.onStatus(this.status);
  }
}
