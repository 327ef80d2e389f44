import { EventEmitter, once } from 'node:events';
import { type ElicitResult, RELATED_TASK_META_KEY, type RequestId } from '@modelcontextprotocol/client';
import { BusyMap } from '../../../platform/system/busy-map.ts';
import type { ServerLog } from '../server-log.ts';
import type { Exchange, Question } from './exchange.ts';
import { unlessAborted } from './unless-aborted.ts';

/** How long a question waits for the other calls in progress to end and so rule themselves out. */
const SETTLE_MILLISECONDS = 5000;

/**
 * Finds whose question it is, in the older protocol, where a question need not name its call.
 * It goes to a caller only if no other call can have asked it, and otherwise to nobody.
 */
export class Questions {
  readonly #running = new BusyMap<RequestId, Exchange>();
  readonly #events = new EventEmitter().setMaxListeners(0);
  /** Tools seen to ask without naming their call. They take turns, so that their questions can be placed. */
  readonly #askers = new Set<string>();
  #lastTurn: Promise<unknown> = Promise.resolve();
  /** Until then, a call that we gave up on may still be running and ask. */
  #abandonedUntil = 0;

  constructor(
    private readonly log: ServerLog,
    private readonly quietSeconds: number,
  ) {}

  /** Nothing, unless this tool must wait. Then it resolves with the way to end its turn. */
  turnFor(tool: string, signal: AbortSignal): Promise<() => void> | undefined {
    return this.#askers.has(tool) ? this.#takeTurn(signal) : undefined;
  }

  enter(exchange: Exchange): void {
    this.#running.set(exchange.id, exchange);
  }

  leave(exchange: Exchange): void {
    if (!this.#running.delete(exchange.id)) return;
    if (!exchange.reply) this.#abandonedUntil = performance.now() + this.quietSeconds * 1000;
    this.#events.emit('left');
  }

  async route(question: Question, origin: RequestId | undefined, withdrawn: AbortSignal): Promise<ElicitResult> {
    const exchange = await this.#askerOf(question, origin);
    if (exchange && !withdrawn.aborted) return exchange.ask(question, withdrawn);
    this.log.add('sharelet', 'A question was cancelled, because the server did not say which run it belongs to.');
    return { action: 'cancel' };
  }

  async #askerOf(question: Question, origin: RequestId | undefined): Promise<Exchange | undefined> {
    if (origin !== undefined) return this.#running.get(origin);
    let candidates = this.#running.values();
    const task = question._meta?.[RELATED_TASK_META_KEY]?.taskId;
    if (task !== undefined) return candidates.find(({ taskId }) => taskId === task);
    if (performance.now() < this.#abandonedUntil) return undefined;

    // A call that went on to succeed was not waiting for this answer. One that failed may have been.
    const signal = AbortSignal.timeout(SETTLE_MILLISECONDS);
    while (candidates.length > 1 && !signal.aborted) {
      await once(this.#events, 'left', { signal }).catch(() => {});
      candidates = candidates.filter(({ reply }) => reply !== 'result');
    }
    const tools = new Set(candidates.map(({ tool }) => tool));
    if (tools.size === 1) for (const tool of tools) this.#askers.add(tool);
    return candidates.length === 1 ? candidates[0] : undefined;
  }

  async #takeTurn(signal: AbortSignal): Promise<() => void> {
    let endTurn = (): void => {};
    const earlier = this.#lastTurn;
    const ended = new Promise<void>((resolve) => {
      endTurn = resolve;
    });
    this.#lastTurn = earlier.then(() => ended);
    try {
      await unlessAborted(earlier, signal);
      // The call that showed the tool to be an asker took no turn.
      while (this.#running.values().some(({ tool }) => this.#askers.has(tool))) {
        await once(this.#events, 'left', { signal });
      }
      return endTurn;
    } catch (error) {
      endTurn();
      throw error;
    }
  }
}
