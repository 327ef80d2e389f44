import type { ElicitRequest, ElicitResult, RequestOptions } from '@modelcontextprotocol/client';
import type { JsonSchema } from '../../../platform/contract/json.ts';
import { awakeNow, setAwakeTimeout } from '../../../platform/system/awake.ts';
import { LentSignal } from '../../../platform/system/lent-signal.ts';
import type { Call } from '../toolbox.ts';
import { unlessAborted } from './unless-aborted.ts';

/** After its question is cancelled a tool usually ends by itself, and its reply proves that it has. */
const WIND_DOWN_MILLISECONDS = 1000;
const LONGEST_TIMER_MILLISECONDS = 2 ** 31 - 1;

const nothing = (): void => {};

export type Question = ElicitRequest['params'];

/** One call, from its sending to its end: its clocks, its progress and its questions. */
export class Exchange {
  /** Whether the server has shown that it is working on this call. */
  wasTaken = false;
  /** Unset while the server may still be working on it. */
  reply: 'result' | 'error' | undefined;
  taskId: string | undefined;
  /** Why we stopped waiting, if we did. */
  stoppedBy: 'caller' | 'quiet' | 'age' | undefined;
  readonly #abort = new LentSignal();
  readonly #endsAt: number;
  #cancelTimer = nothing;
  #asking: AbortController | undefined;
  #lastQuestion: Promise<unknown> | undefined;
  /** Dropped at the end, since the SDK's maps can keep an exchange until a full garbage collection. */
  #call: Call | undefined;

  constructor(
    readonly id: number,
    readonly tool: string,
    call: Call,
    readonly timing: { quietSeconds: number; runSeconds: number },
  ) {
    this.#call = call;
    this.#endsAt = awakeNow() + timing.runSeconds * 1000;
    this.heard();
    call.signal.addEventListener('abort', this);
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  get requestOptions(): RequestOptions {
    return {
      signal: this.#abort.signal,
      // Our own clock ends the call. The SDK's would go on through a sleep.
      timeout: LONGEST_TIMER_MILLISECONDS,
      // Lets an HTTP transport tell which call a response stream belongs to.
      relatedRequestId: this.id,
      onprogress: ({ progress, total, message }) => this.report(progress, total, message),
    };
  }

  report(progress: number, total?: number, message?: string): void {
    this.heard();
    this.#call?.onProgress({ progress, ...(total !== undefined && { total }), ...(message && { message }) });
  }

  /** Starts the quiet time anew. It does not run while a person is thinking. */
  heard(): void {
    if (!this.#call || this.stoppedBy) return;
    const left = this.#endsAt - awakeNow();
    const quiet = this.timing.quietSeconds * 1000;
    const isQuietFirst = !this.#asking && quiet < left;
    this.#cancelTimer();
    this.#cancelTimer = setAwakeTimeout(() => this.#stop(isQuietFirst ? 'quiet' : 'age'), isQuietFirst ? quiet : left);
  }

  /** Puts questions to the caller one at a time. `withdrawn` is the server taking its question back. */
  ask(question: Question, withdrawn?: AbortSignal): Promise<ElicitResult> {
    const answer = (this.#lastQuestion ?? Promise.resolve()).then(() => this.#ask(question, withdrawn));
    this.#lastQuestion = answer;
    return answer;
  }

  end(): void {
    this.#cancelTimer();
    this.#asking?.abort();
    this.#call?.signal.removeEventListener('abort', this);
    [this.#call, this.#cancelTimer] = [undefined, nothing];
    this.#abort.giveBack();
  }

  handleEvent(): void {
    this.#stop('caller');
  }

  async #ask(question: Question, withdrawn?: AbortSignal): Promise<ElicitResult> {
    // An address to visit would sign the guest in to the owner's server.
    if (question.mode === 'url') return { action: 'decline' };
    if (!this.#call || this.stoppedBy) return { action: 'cancel' };
    this.#asking = new AbortController();
    const signal = AbortSignal.any([this.#asking.signal, ...(withdrawn ? [withdrawn] : [])]);
    this.heard();
    try {
      const asked = this.#call.ask({ message: question.message, schema: question.requestedSchema as JsonSchema });
      return (await unlessAborted(asked, signal)) as ElicitResult;
    } catch {
      return { action: 'cancel' };
    } finally {
      this.#asking = undefined;
      this.heard();
    }
  }

  #stop(reason: NonNullable<Exchange['stoppedBy']>): void {
    if (this.stoppedBy) return;
    this.stoppedBy = reason;
    this.#cancelTimer();
    if (this.#asking) this.#cancelTimer = setAwakeTimeout(() => this.#abort.abort(), WIND_DOWN_MILLISECONDS);
    (this.#asking ?? this.#abort).abort();
  }
}
