import {
  Client,
  ProtocolError,
  type RequestId,
  SdkError,
  SdkErrorCode,
  type Transport,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../../platform/contract/errors.ts';
import type { JsonObject } from '../../../platform/contract/json.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { version } from '../../../platform/system/install.ts';
import type { Definition, Listing } from '../definition.ts';
import type { Plan } from '../launch.ts';
import type { ServerLog } from '../server-log.ts';
import type { Call, CallOutcome } from '../toolbox.ts';
import { Exchange } from './exchange.ts';
import type { SignIn } from './oauth.ts';
import { outcomeOfError, outcomeOfStop } from './outcome.ts';
import { Questions } from './questions.ts';
import { renewRequestMaps } from './request-maps.ts';
import { requestTool } from './request-tool.ts';
import { readTools } from './tool-list.ts';
import { unlessAborted } from './unless-aborted.ts';

/** A server may change a tool without saying so. A list is trusted for this many times as long as it took to read. */
const TRUST_FACTOR = 40;
/** At most, for each hundred tools in it. */
const MAX_TRUST_MILLISECONDS = 1000;
/** Calls check for themselves, so this only keeps a server that announces without end from keeping us busy. */
const ANNOUNCEMENT_PAUSE_MILLISECONDS = 100;
/** A server with nothing to do that takes longer than this over its list is hung. */
const LIST_SECONDS = 20;
const MAX_READS = 3;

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

/** A transport, with what only its kind can know. */
export interface Channel {
  transport: Transport;
  era: 'legacy' | 'auto';
  /** Whether the server tells this connection's requests from any other's. Assumed unless it says no. */
  hasSession?(): boolean;
  closeReason?(): string | undefined;
  /** The exchange on whose own stream a server's request arrived. */
  originOf?(request: RequestId): RequestId | undefined;
  /** For an error which proves that the server did not take a request: what it means for the connection. */
  refusal?(error: unknown): Error | undefined;
}

/**
 * Whether a server answered the handshake of protocols before 2026-07-28 with an error, so that the newer one is worth
 * a try.
 */
export function refusesLegacy(error: unknown): boolean {
  return error instanceof ProtocolError;
}

/** One session with an MCP server. Once lost, it is replaced rather than reopened. */
export class Connection {
  readonly #client: Client;
  readonly #questions: Questions;
  #definitions = new Map<string, Definition>();
  #listed: string | undefined;
  #trustedUntil = 0;
  /** A busy connection reads the list again from then on, so that its calls need not all stop for that. */
  #renewAt = 0;
  #announcements = 0;
  #recheck: NodeJS.Timeout | undefined;
  #reading: Promise<void> | undefined;
  #state: 'opening' | 'open' | 'retiring' | 'closed' = 'opening';
  #running = 0;
  #sent = 0;
  #usedAt = performance.now();

  private constructor(
    private readonly channel: Channel,
    private readonly options: ConnectionOptions,
  ) {
    const client = new Client(
      { name: 'sharelet', version },
      {
        capabilities: { elicitation: { form: { applyDefaults: true } } },
        versionNegotiation: { mode: channel.era },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => this.#onListChanged() } },
      },
    );
    this.#client = client;
    this.#questions = new Questions(options.log, this.#timing.quietSeconds);
    client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) =>
      this.#questions.route(params, channel.originOf?.(mcpReq.id), mcpReq.signal),
    );
    // Some servers announce changes without having declared that they would.
    client.setNotificationHandler('notifications/tools/list_changed', () => this.#onListChanged());
    client.setNotificationHandler('notifications/message', ({ params: { level, data } }) =>
      options.log.add('server', `${level}: ${typeof data === 'string' ? data : JSON.stringify(data)}`),
    );
    client.onclose = () => this.#lose(new Error(channel.closeReason?.() ?? 'The server closed the connection.'));
  }

  static async open(channel: Channel, options: ConnectionOptions): Promise<Connection> {
    const connection = new Connection(channel, options);
    const timeout = options.plan.startSeconds * 1000;
    try {
      const handshake = connection.#client.connect(channel.transport, { timeout });
      // The transport's own start, such as waiting for an event stream, has no time limit.
      await unlessAborted(handshake, options.signal, timeout);
      await unlessAborted(connection.#readList(timeout), options.signal);
      connection.#state = 'open';
      return connection;
    } catch (error) {
      const closeReason = error instanceof ProtocolError ? undefined : channel.closeReason?.();
      await connection.close();
      if (!isTimeout(error)) throw closeReason ? new Error(closeReason) : error;
      const seconds = options.plan.startSeconds;
      throw new Error(`The server did not answer within ${seconds} seconds. Raise its start limit if it needs longer.`);
    }
  }

  get protocolVersion(): string | undefined {
    return this.#client.getNegotiatedProtocolVersion();
  }

  /** Whether the list of tools is recent enough to send a call on. */
  get isFresh(): boolean {
    return performance.now() < this.#trustedUntil;
  }

  get #timing(): { quietSeconds: number; runSeconds: number } {
    return this.options.timing ?? limits;
  }

  /** Whether closing could lose something that a call has left in the server's memory. */
  get mayHoldState(): boolean {
    return this.#sent > 0 && (this.channel.hasSession?.() ?? true);
  }

  idleFor(milliseconds: number): boolean {
    return this.#running === 0 && performance.now() - this.#usedAt >= milliseconds;
  }

  /** Reads the list again unless it is fresh. False if the connection turned out to be lost. */
  async refresh(signal?: AbortSignal): Promise<boolean> {
    if (this.#state !== 'closed' && !this.isFresh) await unlessAborted(this.#startReading(), signal);
    return this.#state !== 'closed';
  }

  async call(name: string, args: JsonObject, call: Call): Promise<CallOutcome> {
    const turn = this.#questions.turnFor(name, call.signal);
    let exchange: Exchange | undefined;
    let endTurn: (() => void) | undefined;
    try {
      if (turn) {
        endTurn = await turn;
        await this.refresh(call.signal);
      }
      if (this.#state === 'closed') return { kind: 'unsent', detail: 'The connection to the server was lost.' };
      if (call.signal.aborted || !call.maySend()) {
        return { kind: 'unsent', detail: 'The call was withdrawn, or its tool changed, before it was sent.' };
      }
      exchange = new Exchange(++this.#sent, name, call, this.#timing);
      // A failure is met again by the first call that finds the list out of date.
      if (this.#running > 0 && !this.#reading && performance.now() > this.#renewAt)
        this.#startReading().catch(() => {});
      this.#running++;
      renewRequestMaps(this.#client, this.#sent);
      if (this.#client.getProtocolEra() === 'legacy') this.#questions.enter(exchange);
      const result = await (this.options.plan.addedTools?.get(name)?.(this.#client, args, exchange.requestOptions) ??
        requestTool(this.#client, this.#definitions.get(name) ?? { name }, args, exchange));
      exchange.reply = result.isError ? 'error' : 'result';
      return exchange.stoppedBy ? outcomeOfStop(exchange) : { kind: 'answered', result };
    } catch (error) {
      return exchange ? this.#onCallError(error, exchange) : { kind: 'unsent', detail: messageOf(error) };
    } finally {
      if (exchange) this.#end(exchange);
      endTurn?.();
    }
  }

  closeWhenIdle(): void {
    this.#state = 'retiring';
    if (this.#running === 0) void this.close();
  }

  async close(): Promise<void> {
    this.#state = 'closed';
    this.#trustedUntil = 0;
    await Promise.allSettled([this.#client.close(), this.channel.transport.close()]);
  }

  #onCallError(error: unknown, exchange: Exchange): CallOutcome {
    const refusal = this.channel.refusal?.(error);
    if (refusal) this.#lose(refusal);
    if (refusal && !exchange.wasTaken) return { kind: 'unsent', detail: refusal.message };
    const outcome = outcomeOfError(error, exchange, this.channel.closeReason?.());
    if (outcome.kind === 'failed') exchange.reply = 'error';
    // The server may be hung or gone, and asking for its list finds that out.
    else if (outcome.cause !== 'aborted') this.#onListChanged();
    return outcome;
  }

  #end(exchange: Exchange): void {
    exchange.end();
    this.#questions.leave(exchange);
    this.#usedAt = performance.now();
    if (--this.#running === 0 && this.#state === 'retiring') void this.close();
  }

  #onListChanged(): void {
    if (!this.options.onListing) return;
    this.#announcements++;
    this.#trustedUntil = 0;
    this.#recheck ??= setTimeout(() => {
      this.#recheck = undefined;
      // A failure is met again, and reported, by the next call.
      if (this.#state === 'open') this.refresh().catch(() => {});
    }, ANNOUNCEMENT_PAUSE_MILLISECONDS).unref();
  }

  #startReading(): Promise<void> {
    this.#reading ??= this.#reread().finally(() => {
      this.#reading = undefined;
    });
    return this.#reading;
  }

  async #reread(): Promise<void> {
    // A server that works on one thing at a time answers only after the calls that it has.
    const seconds = this.#running > 0 ? this.#timing.quietSeconds : Math.min(LIST_SECONDS, this.#timing.quietSeconds);
    try {
      await this.#readList(seconds * 1000);
    } catch (error) {
      const refusal = this.channel.refusal?.(error);
      const problem = new Error(`The server's tools could not be checked: ${messageOf(error)}`);
      if (!refusal && this.#running > 0 && this.#state !== 'closed') throw problem;
      this.#lose(refusal ?? problem);
    }
  }

  async #readList(timeout: number): Promise<void> {
    const { plan, onListing } = this.options;
    if (!onListing) {
      this.#trustedUntil = Number.POSITIVE_INFINITY;
      this.#renewAt = Number.POSITIVE_INFINITY;
      return;
    }
    const startedAt = performance.now();
    // A change announced during a read may be missing from it. A server that announces without end gains nothing.
    for (let reads = 1, seen = -1; seen !== this.#announcements && reads <= MAX_READS; reads++) {
      seen = this.#announcements;
      const tools = (await readTools(this.#client, timeout)).filter(({ name }) => plan.offers?.(name) ?? true);
      // Tools that a server adds as it starts belong to its first sight.
      if (seen !== this.#announcements && reads < MAX_READS) continue;
      const listed = JSON.stringify(tools);
      if (listed === this.#listed) continue;
      await onListing({ identity: plan.identity, product: this.#client.getServerVersion()?.name, tools });
      this.#definitions = new Map(tools.map((tool) => [tool.name, tool]));
      this.#listed = listed;
    }
    // The first reading waits for the server to warm up, so its time says nothing.
    if (this.#state === 'opening') return;
    const now = performance.now();
    const longest = MAX_TRUST_MILLISECONDS * Math.max(1, this.#definitions.size / 100);
    this.#trustedUntil = now + Math.min(TRUST_FACTOR * (now - startedAt), longest);
    this.#renewAt = this.#trustedUntil - (this.#trustedUntil - now) / 4;
  }

  #lose(error: Error): void {
    const wasOpen = this.#state === 'open';
    if (this.#state === 'opening') return;
    this.#state = 'closed';
    this.#trustedUntil = 0;
    if (wasOpen) this.options.onLost(error);
  }
}

function isTimeout(error: unknown): boolean {
  if (error instanceof SdkError) return error.code === SdkErrorCode.RequestTimeout;
  return error instanceof DOMException && error.name === 'TimeoutError';
}
