import { messageOf, Refusal, type RefusalBody } from './errors.ts';

export type ParamsOf<Call> = Call extends (params: infer Params) => unknown ? Params : never;
export type ResultOf<Call> = Call extends (params: never) => infer Result ? Result : never;

/** `signal` aborts when the caller gives up or the connection ends. */
export type Handlers<Calls> = {
  [Method in keyof Calls]: (
    params: ParamsOf<Calls[Method]>,
    signal: AbortSignal,
  ) => ResultOf<Calls[Method]> | Promise<ResultOf<Calls[Method]>>;
};

type Message =
  | { type: 'request'; id: number; method: string; params: unknown }
  | { type: 'cancel'; id: number }
  | { type: 'reply'; id: number; result?: unknown; refusal?: RefusalBody };

/** Requests and replies in both directions over one connection. Nothing is ever sent twice. */
export class Peer<Theirs, Ours> {
  readonly #send: (message: Message) => void;
  readonly #handlers: Handlers<Ours>;
  readonly #waiting = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  readonly #running = new Map<number, AbortController>();
  readonly #otherSide: string;
  #lastId = 0;
  #closed = false;

  constructor(send: (text: string) => void, handlers: Handlers<Ours>, otherSide = 'the browser') {
    this.#otherSide = otherSide;
    this.#send = (message) => send(JSON.stringify(message));
    this.#handlers = handlers;
  }

  async request<Method extends keyof Theirs & string>(
    method: Method,
    params: ParamsOf<Theirs[Method]>,
    signal?: AbortSignal,
  ): Promise<ResultOf<Theirs[Method]>> {
    if (this.#closed)
      throw new Refusal('tool_unavailable', `There is no connection to ${this.#otherSide}. Nothing was sent.`);
    if (signal?.aborted) throw new Refusal('too_slow', 'The time ran out before this was sent.');
    const id = ++this.#lastId;
    const giveUp = (): void => {
      this.#send({ type: 'cancel', id });
      this.#waiting.get(id)?.reject(new Refusal('too_slow', 'No answer came in time. This may or may not have run.'));
    };
    signal?.addEventListener('abort', giveUp);
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting.set(id, { resolve, reject });
        this.#send({ type: 'request', id, method, params });
      });
    } finally {
      this.#waiting.delete(id);
      signal?.removeEventListener('abort', giveUp);
    }
  }

  receive(text: string): void {
    const message: Message = JSON.parse(text);
    if (message.type === 'request') void this.#answer(message.id, message.method, message.params);
    else if (message.type === 'cancel') this.#running.get(message.id)?.abort();
    else if (message.refusal) this.#waiting.get(message.id)?.reject(Refusal.fromBody(message.refusal));
    else this.#waiting.get(message.id)?.resolve(message.result as never);
  }

  close(): void {
    this.#closed = true;
    for (const work of this.#running.values()) work.abort();
    const lost = new Refusal(
      'tool_unavailable',
      `The connection to ${this.#otherSide} ended. This may or may not have run.`,
    );
    for (const { reject } of this.#waiting.values()) reject(lost);
  }

  async #answer(id: number, method: string, params: unknown): Promise<void> {
    const work = new AbortController();
    this.#running.set(id, work);
    try {
      if (!Object.hasOwn(this.#handlers, method)) {
        throw new Refusal('not_found', `"${method}" is unknown here. Reload the extension after an update.`);
      }
      const result = await this.#handlers[method as keyof Ours](params as never, work.signal);
      this.#send({ type: 'reply', id, result });
    } catch (error) {
      const refusal = error instanceof Refusal ? error : new Refusal('tool_unavailable', messageOf(error));
      this.#send({ type: 'reply', id, refusal: refusal.body });
    } finally {
      this.#running.delete(id);
    }
  }
}
