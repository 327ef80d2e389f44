import { EventEmitter, once } from 'node:events';
import { messageOf } from '../../platform/contract/errors.ts';
import type { JsonObject } from '../../platform/contract/json.ts';
import { limits } from '../../platform/contract/limits.ts';
import type { Masking, Vault } from '../../platform/vault/types.ts';
import { type LogLine, type ServerStatus, serverLimits } from './contract/servers.ts';
import type { Listing } from './definition.ts';
import { keyLikeWords } from './identity.ts';
import { NeedsOwner, type Plan } from './launch.ts';
import { maskedCall } from './masked-call.ts';
import type { Connection } from './mcp/connection.ts';
import type { SignIn } from './mcp/oauth.ts';
import { ServerLog } from './server-log.ts';
import type { Call, CallOutcome } from './toolbox.ts';

/** The first wait is so short that calls sit it out instead of being refused. */
const BACKOFF_SECONDS = [0.1, 1, 2, 5, 15, 30, 60];
const STABLE_MILLISECONDS = 30_000;
const IDLE_CHECK_MILLISECONDS = 30_000;

export interface ServerOptions {
  plan(): Promise<Plan>;
  onStatus(status: ServerStatus): void;
  /** Calls wait until this has settled. Without it the server is a pack: it is never asked, and runs on demand. */
  onListing?(listing: Listing): Promise<void>;
  /** A start that fails is reported only once this has settled. */
  onStartFailure?(error: unknown): Promise<void>;
  /** While true, it is not stopped for being idle. */
  isReserved?(): boolean;
  logLines?: LogLine[];
  signIn?: SignIn;
  secrets: Pick<Vault, 'mask' | 'maskingOf'>;
  /** A server that has never worked is not retried, since its settings are the likely fault. */
  hasWorked: boolean;
}

/** One process of an MCP server, or one session with a remote one. It reconnects, and keeps the list of tools fresh. */
export class Server {
  readonly log: ServerLog;
  status: ServerStatus = { state: 'idle' };
  readonly #events = new EventEmitter().setMaxListeners(0);
  /** Connections that are being opened or closed. */
  readonly #unfinished = new Set<Promise<unknown>>();
  #connection: Connection | undefined;
  /** Aborted when a later start or a stop takes over. */
  #attempt = new AbortController();
  #retry: NodeJS.Timeout | undefined;
  #idleCheck: NodeJS.Timeout | undefined;
  /** Every credential that any of its starts was given. */
  readonly #everGiven = new Set<string>();
  #forOwner: Masking | undefined;
  #forCallers: Masking | undefined;
  #failures = 0;
  #hasWorked: boolean;

  constructor(private readonly options: ServerOptions) {
    this.#hasWorked = options.hasWorked;
    this.log = new ServerLog((text) => options.secrets.mask(this.#forOwner?.mask(text) ?? text), options.logLines);
  }

  /** Of the credentials that its present process was given. */
  get masking(): Masking | undefined {
    return this.#forCallers;
  }

  get protocolVersion(): string | undefined {
    return this.#connection?.protocolVersion;
  }

  /** Starts afresh, ending any calls in progress. */
  restart(): void {
    this.#failures = 0;
    this.#start();
  }

  /** Starts it if it is idle, and resolves once it is ready or down. */
  async wake(signal?: AbortSignal): Promise<void> {
    if (this.status.state === 'idle') this.#start();
    while (this.status.state === 'starting') await once(this.#events, 'status', { signal });
  }

  /** Lets calls in progress finish. The next call starts a new process. */
  retire(): void {
    this.#connection?.closeWhenIdle();
    this.#connection = undefined;
    if (this.status.state === 'starting') this.#start();
    else this.#becomeIdle();
  }

  /** `gently` leaves the calls in progress to finish, and does not wait for them. */
  async stop({ gently = false } = {}): Promise<void> {
    if (gently && this.#connection?.idleFor(0) === false) this.retire();
    this.#disconnect();
    this.#setStatus({ state: 'failed', problem: 'The server has been stopped.' });
    await Promise.allSettled(this.#unfinished);
  }

  async call(name: string, args: JsonObject, call: Call): Promise<CallOutcome> {
    const connection = this.#connection?.isFresh ? this.#connection : await this.#whenFresh(call.signal);
    if (typeof connection === 'string') return { kind: 'unsent', detail: connection };
    const send = (guarded: Call): Promise<CallOutcome> => connection.call(name, args, guarded);
    const outcome = await (this.#forCallers ? maskedCall(this.#forCallers, call, send) : send(call));
    if (outcome.kind !== 'answered') return { ...outcome, detail: this.log.redact(outcome.detail) };
    this.#failures = 0;
    return outcome;
  }

  /** A connection whose tools have just been checked, or the reason why there is none. */
  async #whenFresh(callSignal: AbortSignal): Promise<Connection | string> {
    const signal = AbortSignal.any([callSignal, AbortSignal.timeout(limits.runSeconds * 1000)]);
    try {
      // A session that the server has forgotten shows up in the check, and is replaced once.
      for (let tries = 0; tries < 2; tries++) {
        await this.wake(signal);
        const connection = this.#connection;
        if (!connection) break;
        if (await connection.refresh(signal)) return connection;
      }
    } catch (error) {
      return signal.aborted ? 'The call ended before its server was ready.' : this.log.redact(messageOf(error));
    }
    return 'problem' in this.status ? this.status.problem : 'The server keeps losing its connection.';
  }

  #start(): void {
    this.#disconnect();
    this.#setStatus({ state: 'starting' });
    const { signal } = this.#attempt;
    const startedAt = Date.now();
    const fail = (error: unknown): void => {
      if (!signal.aborted) this.#fail(error, startedAt);
    };
    const failToStart = async (error: unknown): Promise<void> => {
      if (!signal.aborted) await this.options.onStartFailure?.(error).catch(() => {});
      fail(error);
    };
    this.#track(this.#connect(signal, fail).catch(failToStart));
  }

  async #connect(signal: AbortSignal, onLost: (error: unknown) => void): Promise<void> {
    const { onListing, signIn } = this.options;
    await Promise.allSettled(onListing ? this.#unfinished : []);
    const [plan, { openConnection }] = await Promise.all([this.options.plan(), import('./mcp/open.ts')]);
    signal.throwIfAborted();
    this.#keepOut(plan);
    const connection = await openConnection({
      plan,
      log: this.log,
      signal,
      signIn,
      onLost,
      onListing: onListing && (async (listing) => (signal.aborted ? undefined : onListing(listing))),
    });
    if (signal.aborted) return connection.close();
    this.#connection = connection;
    this.#hasWorked = true;
    this.log.add('sharelet', `Connected, with protocol ${connection.protocolVersion}.`);
    this.#idleCheck = setInterval(() => this.#stopIfIdle(connection), IDLE_CHECK_MILLISECONDS).unref();
    this.#setStatus({ state: 'ready' });
  }

  #keepOut({ credentials, launch }: Plan): void {
    const { secrets } = this.options;
    const given = credentials.filter(Boolean);
    for (const value of [...given, ...keyLikeWords(launch)]) this.#everGiven.add(value);
    if (this.#everGiven.size > 0) this.#forOwner = secrets.maskingOf([...this.#everGiven], 'owner');
    this.#forCallers = given.length > 0 ? secrets.maskingOf(given, 'guest') : undefined;
  }

  /** A pack keeps nothing between calls. Any other server may, once it has served one, and then keeps running. */
  #stopIfIdle(connection: Connection): void {
    const { onListing, isReserved } = this.options;
    const seconds = onListing ? serverLimits.idleSeconds : serverLimits.packIdleSeconds;
    if (!connection.idleFor(seconds * 1000) || isReserved?.() || (onListing && connection.mayHoldState)) return;
    if (onListing) this.log.add('sharelet', 'Stopped while idle. The next call starts it again.');
    this.#becomeIdle();
  }

  #becomeIdle(): void {
    this.#disconnect();
    this.#setStatus({ state: 'idle' });
  }

  #fail(error: unknown, startedAt: number): void {
    const wasReady = this.status.state === 'ready';
    const problem = this.log.redact(messageOf(error));
    this.#disconnect();
    this.log.add('sharelet', problem);
    if (error instanceof NeedsOwner) {
      this.#setStatus({ ...error.need, problem });
    } else if (this.#hasWorked) {
      if (wasReady && Date.now() - startedAt > STABLE_MILLISECONDS) this.#failures = 0;
      const isBrief = wasReady && this.#failures === 0;
      const wait = (BACKOFF_SECONDS[Math.min(this.#failures++, BACKOFF_SECONDS.length - 1)] ?? 0) * 1000;
      const isOnDemand = !this.options.onListing && !isBrief;
      this.#retry = setTimeout(() => (isOnDemand ? this.#becomeIdle() : this.#start()), wait).unref();
      this.#setStatus(isBrief ? { state: 'starting' } : { state: 'failed', problem, retryAt: Date.now() + wait });
    } else {
      this.#setStatus({ state: 'failed', problem });
    }
  }

  #disconnect(): void {
    clearTimeout(this.#retry);
    clearInterval(this.#idleCheck);
    this.#attempt.abort();
    this.#attempt = new AbortController();
    if (this.#connection) this.#track(this.#connection.close());
    this.#connection = undefined;
  }

  #track(work: Promise<unknown>): void {
    const forget = (): boolean => this.#unfinished.delete(work);
    this.#unfinished.add(work);
    work.then(forget, forget);
  }

  #setStatus(status: ServerStatus): void {
    this.status = status;
    this.options.onStatus(status);
    this.#events.emit('status');
  }
}

/** What a server's status means for a call to one of its tools. */
export function availabilityOf({ state }: ServerStatus): 'ready' | 'waking' | 'down' {
  if (state === 'ready') return 'ready';
  return state === 'idle' || state === 'starting' ? 'waking' : 'down';
}
