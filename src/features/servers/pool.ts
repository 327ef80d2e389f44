import { existsSync } from 'node:fs';
import { messageOf } from '../../platform/contract/errors.ts';
import type { JsonObject } from '../../platform/contract/json.ts';
import { isInside } from '../../platform/system/is-inside.ts';
import { Assessment, type AssessmentOptions } from './confine/assessment.ts';
import { callConfined, takeTurnIn } from './confine/call.ts';
import type { ConfinedServer } from './confine/confined-server.ts';
import type { ConfinedServers } from './confine/confined-servers.ts';
import { allowanceLimits, type Blocked } from './contract/confinement.ts';
import type { ServerStatus } from './contract/servers.ts';
import type { Listing } from './definition.ts';
import type { Plan } from './launch.ts';
import { unlessAborted } from './mcp/unless-aborted.ts';
import { Server, type ServerOptions } from './server.ts';
import type { ServerLog } from './server-log.ts';
import type { Call, CallOutcome, GuestRun, Scope, Tool, Turn } from './toolbox.ts';

export interface PoolOptions
  extends AssessmentOptions,
    Required<Pick<ServerOptions, 'plan' | 'onStatus' | 'onListing' | 'secrets' | 'hasWorked'>>,
    Pick<ServerOptions, 'signIn'> {
  /** The name under which a process offers this tool, if it offers it as it was pinned. */
  nameIn(listing: Listing, tool: Tool): string | undefined;
  otherPrograms(): string[];
  /** False if a start would need the owner first. Asked of a server that is left idle, so that its status says so. */
  mayStart?(): Promise<boolean>;
  /** Takes the calls that are not confined, for a server that another program keeps running. */
  host?(tool: Tool, args: JsonObject, call: Call): Promise<CallOutcome>;
}

/** `renew` starts the confined processes again once their calls have ended, and `restart` ends those calls. */
type Reason = 'links' | 'renew' | 'restart';

const MOST_TRIES = 5;

/**
 * All the processes of one of the owner's servers. While no link uses it, that is one with the owner's access.
 * Otherwise they are confined, and agents use them too, so that the server has one state.
 */
export class ServerPool {
  readonly log: ServerLog;
  readonly assessment: Assessment;
  status: ServerStatus = { state: 'idle' };
  blocked: Blocked[] = [];
  readonly #unconfined: Server;
  readonly #processOf = new WeakMap<Turn, [ConfinedServers, ConfinedServer]>();
  #isUnconfinedOn = false;
  #confined: ConfinedServers | undefined;
  #closing: ConfinedServers | undefined;
  /** Why it could not be made ready for confinement. */
  #fault: string | undefined;
  #settling: Promise<void> | undefined;
  #isSwitching = false;
  #hasWorked: boolean;
  #hasBeenReady = false;
  /** While false, no process is started ahead of a call. */
  #isInUse: boolean;
  #life: 'new' | 'started' | 'stopped' = 'new';

  constructor(private readonly options: PoolOptions) {
    this.assessment = new Assessment(options);
    this.#hasWorked = options.hasWorked;
    // With no saved list of tools, nothing could ever call it.
    this.#isInUse = !options.hasWorked;
    const plan = async (): Promise<Plan> => {
      const made = await this.#plan();
      await this.#moveStateOut();
      return made;
    };
    this.#unconfined = new Server({ ...options, plan, onStatus: () => this.#report() });
    this.log = this.#unconfined.log;
  }

  get protocolVersion(): string | undefined {
    return (this.#confined ?? this.#unconfined).protocolVersion;
  }

  /** Finds out what confinement would mean for it, without starting it that way. */
  async assess(): Promise<void> {
    const { assessment, options } = this;
    // A link is about to be made. Its owner should hear at once if the tool has changed, or cannot start confined.
    await this.confirmListing();
    this.#use();
    if (assessment.place !== 'remote') await options.sandbox.check();
    // A fault is met again, and reported, when it is started.
    if (options.host && !assessment.knowsLaunch) await this.#plan().catch(() => {});
    if (assessment.confinement === 'confined') await assessment.survey().catch(() => {});
  }

  /** Starts it, if all that is known of its tools is what an earlier run of the service saved. */
  async confirmListing(): Promise<void> {
    if (!this.#hasBeenReady && !this.options.host && this.#life === 'started') await this.wake();
  }

  /** The scopes of all the open links to its tools. */
  setScopes(scopes: Scope[]): void {
    if (this.assessment.setScopes(scopes) && this.#life === 'started') this.#reconcile('links');
  }

  /** Starts afresh, ending any calls in progress. */
  restart(stillBlocked?: Blocked[]): void {
    this.#isInUse = true;
    this.reload(stillBlocked);
  }

  /** Like `restart`, but an idle server is only checked again, and starts with its next call. */
  reload(stillBlocked: Blocked[] = []): void {
    if (this.#life === 'stopped') return;
    this.blocked = stillBlocked;
    [this.#life, this.#isSwitching] = ['started', true];
    this.#reconcile('restart');
    this.#report();
  }

  /** Applies changed allowances. Only a server that no link uses is left running. */
  refresh(): void {
    this.assessment.forgetGrants();
    const allowed = this.options.allowances.of(this.options.name);
    // What it needs to start shows again by itself.
    const isOpen = ({ kind, target, during }: Blocked): boolean =>
      during !== 'start' &&
      !allowed.unconfined &&
      ![...allowed[kind], ...allowed.write].some((each) => isInside(each, target));
    if (this.assessment.isShared) this.restart(this.blocked.filter(isOpen));
    else this.#report();
  }

  /** Starts it if it is idle, and resolves once it is ready or down. */
  async wake(signal?: AbortSignal): Promise<void> {
    this.#use();
    while (this.#settling) await unlessAborted(this.#settling, signal);
    if (this.#confined) await this.#warmest(this.#confined)?.server.wake(signal);
    else if (this.#isUnconfinedOn) await this.#unconfined.wake(signal);
  }

  async stop(): Promise<void> {
    this.#life = 'stopped';
    this.#reconcile('restart');
    await this.#settling;
  }

  /** Whether a run with no files would go straight to a process. */
  isReadyFor({ scope, isTrial }: GuestRun): boolean {
    if (this.#settling || isTrial) return false;
    const grant = this.#confined && this.assessment.grantFor(scope);
    const found = grant && this.#confined?.find(grant);
    return found ? found.turns.isOpen && found.server.status.state === 'ready' : this.assessment.runsAsItIs;
  }

  /** Waits for the process that fits a guest's run, or without one an agent's call. Throws why there is none. */
  async takeTurn(guest: GuestRun | undefined, signal: AbortSignal): Promise<Turn> {
    const { assessment } = this;
    if (!guest && this.options.host) return { end() {} };
    this.#use();
    if (guest && !assessment.scopes.has(guest.scope.key)) this.setScopes([...assessment.scopes.values(), guest.scope]);
    if (this.#life === 'new') this.restart();
    for (let tries = 1; tries <= MOST_TRIES; tries++) {
      while (this.#settling) await unlessAborted(this.#settling, signal);
      const confined = this.#confined;
      if (!confined) {
        if (this.#isUnconfinedOn) await this.#unconfined.wake(signal);
        if (this.#settling || this.#confined) continue;
        if (!guest || assessment.runsAsItIs) return { masking: this.#unconfined.masking, end() {} };
        // What kept it from being confined may have passed.
        if (tries === 1) this.#reconcile('links');
        continue;
      }
      const grant = assessment.grantFor(guest?.scope);
      if (assessment.holdOf() || (grant && (await confined.isOutdated(grant)))) {
        if (this.#confined === confined && !this.#settling) this.#reconcile('renew');
        continue;
      }
      if (!grant || grant.hold) break;
      const [turn, server] = (await takeTurnIn(confined, grant, guest, signal)) ?? [];
      if (!turn || !server) continue;
      this.#processOf.set(turn, [confined, server]);
      return turn;
    }
    const problem = 'problem' in this.status ? this.status.problem : 'What the server is lent keeps changing.';
    throw new Error(assessment.holdOf(guest?.scope)?.message ?? this.#fault ?? problem);
  }

  async call(tool: Tool, args: JsonObject, call: Call): Promise<CallOutcome> {
    const { guest, signal } = call;
    let turn = guest?.turn;
    try {
      turn ??= await this.takeTurn(guest, signal);
    } catch (error) {
      return {
        kind: 'unsent',
        detail: signal.aborted ? 'The call ended before its server was ready.' : messageOf(error),
      };
    }
    try {
      const confined = this.#processOf.get(turn);
      if (confined) return await callConfined(...confined, (listing) => this.options.nameIn(listing, tool), args, call);
      const guarded = guest ? { ...call, maySend: () => this.assessment.runsAsItIs && call.maySend() } : call;
      return await (this.options.host?.(tool, args, guarded) ?? this.#unconfined.call(tool.name, args, guarded));
    } finally {
      if (turn !== guest?.turn) turn.end();
    }
  }

  /** Confined processes start from a plan that may be days old, so one that has been idle reads its launch again. */
  #use(): void {
    if (!this.#isInUse && this.#confined && !this.#settling) this.restart(this.blocked);
    this.#isInUse = true;
  }

  async #plan(): Promise<Plan> {
    const plan = await this.options.plan();
    this.assessment.setLaunch(plan.launch);
    return plan;
  }

  async #moveStateOut(): Promise<void> {
    const { privateFolder } = this.assessment;
    try {
      if (existsSync(privateFolder)) await (await this.assessment.survey())?.moveStateOut();
    } catch (error) {
      this.#note(`Its state could not be moved out of ${privateFolder}: ${messageOf(error)}`);
    }
  }

  #reconcile(reason: Reason): void {
    if (reason === 'restart') (this.#closing ?? this.#confined)?.interrupt();
    const settling = Promise.resolve(this.#settling)
      .then(() => this.#settle(reason))
      .catch((error) => this.#note(messageOf(error)))
      .finally(() => {
        if (this.#settling !== settling) return;
        [this.#settling, this.#isSwitching] = [undefined, false];
        this.#report();
      });
    this.#settling = settling;
  }

  /** Brings what runs in line with the links and the allowances. One runs at a time. */
  async #settle(reason: Reason): Promise<void> {
    const { assessment, options } = this;
    const isOn = (): boolean => this.#life === 'started';
    const isWanted = (): boolean => isOn() && assessment.isShared && assessment.confinement === 'confined';
    if (isOn() && assessment.isShared) await options.sandbox.check();
    if (this.#confined && (reason !== 'links' || !isWanted())) {
      [this.#closing, this.#confined, this.#isSwitching] = [this.#confined, undefined, true];
      await this.#closing.close(reason !== 'restart').catch((error) => this.#note(messageOf(error)));
      this.#closing = undefined;
      if (isOn()) await this.#moveStateOut();
    }
    if (reason === 'restart') {
      assessment.setLaunch(undefined);
      this.#fault = undefined;
    }
    if (isWanted() && !this.#confined) this.#confined = await this.#confine();

    const needsUnconfined = isOn() && !this.#confined && !options.host;
    if (needsUnconfined && (reason === 'restart' || !this.#isUnconfinedOn)) {
      // A start that needs the owner ends before any process, with a status that says what is missing.
      if (this.#isInUse || !(await options.mayStart?.())) this.#unconfined.restart();
      else this.#unconfined.retire();
    }
    if (!needsUnconfined && this.#isUnconfinedOn) {
      this.#isSwitching = true;
      await this.#unconfined.stop({ gently: reason !== 'restart' });
    }
    this.#isUnconfinedOn = needsUnconfined;
    const scopes = [undefined, ...assessment.scopes.values()];
    this.#confined?.keepOnly(scopes.flatMap((scope) => assessment.grantFor(scope) ?? []));
    if (this.#confined && this.#isInUse) void this.#warmest(this.#confined)?.server.wake();
  }

  /** Resolves to nothing if the owner must do something first. */
  async #confine(): Promise<ConfinedServers | undefined> {
    const { assessment, options } = this;
    this.#fault = undefined;
    try {
      const [plan, { ConfinedServers }] = await Promise.all([this.#plan(), import('./confine/confined-servers.ts')]);
      if (!this.#isUnconfinedOn) await this.#moveStateOut();
      const grants = assessment.confinement === 'confined' ? await assessment.survey() : undefined;
      if (!grants || assessment.holdOf()) return undefined;
      const { survey } = grants;
      return new ConfinedServers({
        ...{ ...options, plan, survey, privateFolder: assessment.privateFolder, logLines: this.log.kept },
        hasWorked: this.#hasWorked,
        hide: options.allowances.of(options.name).hide,
        otherPrograms: options.otherPrograms(),
        hasOverlays: survey.caches.length > 0 && (await options.sandbox.hasOverlays()),
        note: (text) => this.#note(text),
        onStatus: () => this.#report(),
        onBlocked: (blocked) => this.#noteBlocked(blocked),
        onIdle: () => {
          const isDue = this.#confined?.hasPrivateLog() || assessment.holdOf() || grants.newState().length > 0;
          if (this.#settling) return;
          if ((this.status.state === 'failed' ? survey.absent : survey.missing).some(existsSync)) this.reload();
          else if (isDue) this.#reconcile('renew');
        },
      });
    } catch (error) {
      this.#fault = `It could not be made ready for guests: ${this.log.redact(messageOf(error))}`;
      this.#note(this.#fault);
      return undefined;
    }
  }

  /** The process of the newest link that is not held. Each other one starts with its link's first run. */
  #warmest(confined: ConfinedServers): ConfinedServer | undefined {
    const { assessment } = this;
    const grant = assessment.grantFor([...assessment.scopes.values()].findLast((each) => !assessment.holdOf(each)));
    return grant && !confined.isClosed ? confined.serverFor(grant) : undefined;
  }

  /** Adds to `blocked`. Entries from guests' runs are dropped first, and never replace one that the owner may allow. */
  #noteBlocked(found: Blocked[]): void {
    if (found.length === 0) return;
    const byTarget = new Map(this.blocked.map((entry) => [entry.target, entry]));
    for (const entry of found)
      if (entry.during !== 'run' || !byTarget.has(entry.target)) byTarget.set(entry.target, entry);
    this.blocked = [...byTarget.values()];
    while (this.blocked.length > allowanceLimits.blocked) {
      this.blocked.splice(
        Math.max(
          this.blocked.findIndex(({ during }) => during === 'run'),
          0,
        ),
        1,
      );
    }
    this.#report();
  }

  #note(text: string): void {
    this.log.add('sharelet', text);
  }

  #report(): void {
    const resting: ServerStatus = this.#fault ? { state: 'failed', problem: this.#fault } : { state: 'idle' };
    const active = this.#confined?.status ?? (this.options.host ? resting : this.#unconfined.status);
    if (active.state === 'ready') this.#isInUse = true;
    else if (active.state === 'idle' && this.status.state === 'ready' && !this.#settling) this.#isInUse = false;
    this.status = this.#isSwitching ? { state: 'starting' } : active;
    this.#hasBeenReady ||= active.state === 'ready';
    this.#hasWorked ||= this.#hasBeenReady;
    this.options.onStatus(this.status);
  }
}
