import { batch, computed, signal } from '@preact/signals';
import type { Refusal } from '../../../platform/contract/errors.ts';
import type { Json } from '../../../platform/contract/json.ts';
import type { ReplyOf, RequestOf, Route } from '../../../platform/contract/route.ts';
import type { Answer } from '../../servers/contract/tools.ts';
import { guestRoutes } from '../contract/guest-routes.ts';
import { hasEnded, type Run } from '../contract/runs.ts';
import type { Connection } from './connection.ts';
import type { LinkWatch } from './link-watch.ts';
import type { LinkMemory, RunRequest } from './memory.ts';
import { backoff, pause } from './waiting.ts';

/** What the page is doing while it has no live run to show. */
export type Step = 'sending' | 'finding' | 'waiting';

const HOLD_SECONDS = 20;
/** A tool may report progress far faster than anyone can read it. */
const UPDATE_GAP_MS = 200;

export function newRequestId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Takes one tab's runs from the button to the result, through lost replies and reloads. */
export class Runner {
  readonly step = signal<Step | undefined>(undefined);
  /** The latest run. It stays until another has started, so a refusal never takes a result away. */
  readonly run = signal<Run | undefined>(undefined);
  /** Why the last request gave no run: a refusal's code, `unsent` or `lost`. */
  readonly setback = signal<string | undefined>(undefined);
  readonly cancelling = signal(false);
  readonly busy = computed(() => Boolean(this.step.value || (this.run.value && !hasEnded(this.run.value.state))));
  #withdrawn = new AbortController();
  /** A request that may yet arrive. The same input goes under the same id again, so it cannot run twice. */
  #doubtful?: RunRequest;

  constructor(
    private readonly connection: Connection,
    private readonly memory: LinkMemory,
    private readonly link: LinkWatch,
  ) {}

  /** Picks up where the page was before it loaded. Never starts a run. */
  async resume(): Promise<void> {
    const request = this.memory.read('request');
    const runId = this.memory.read('runId');
    if (!request && !runId) return;
    this.step.value = 'finding';
    const run = (request && (await this.#find(request))) || (runId ? await this.#read(runId) : undefined);
    this.#settle(run);
  }

  /** Resolves once the service has taken the run or refused it. */
  async start(input: Json): Promise<Run | Refusal | undefined> {
    const again = JSON.stringify(this.#doubtful?.input) === JSON.stringify(input);
    const request = (again && this.#doubtful) || { requestId: newRequestId(), input };
    this.memory.write('request', request);
    this.#doubtful = undefined;
    this.#withdrawn = new AbortController();
    this.setback.value = undefined;
    this.step.value = 'sending';
    try {
      const run = await this.#post(request);
      this.#settle(run);
      return run;
    } catch (error) {
      const refusal = error as Refusal;
      if (refusal.code === 'internal') this.#doubtful = request;
      this.setback.value = refusal.code;
      this.#settle(undefined);
      return refusal;
    }
  }

  cancel(): void {
    this.cancelling.value = true;
    this.#withdrawn.abort();
    if (this.step.value || !this.run.value) return;
    this.connection.insist(guestRoutes.cancel, { params: { id: this.run.value.id } }).then(
      (run) => this.#update(run),
      () => {
        this.cancelling.value = false;
      },
    );
  }

  async answer(runId: string, questionId: string, answer: Answer): Promise<void> {
    const request = { params: { id: runId }, body: { questionId, ...answer } };
    this.#update(await this.connection.insist(guestRoutes.answer, request));
  }

  /** Posting again is safe: the service gives one request id one run. */
  async #post(request: RunRequest): Promise<Run | undefined> {
    const withdrawn = this.#withdrawn.signal;
    // As the page stood when the guest pressed the button, however often the request is repeated.
    const body = { ...request, unseenByOwner: !this.link.link.value?.askEachRun };
    for (let attempt = 0; !withdrawn.aborted; attempt++) {
      try {
        return await this.connection.insist(guestRoutes.start, { body }, withdrawn);
      } catch (error) {
        if (withdrawn.aborted) break;
        const { code, details } = error as Refusal;
        if (code !== 'rate_limited' && code !== 'busy') throw error;
        this.step.value = 'waiting';
        await pause((details.retryAfterSeconds ?? 0) * 1000 + backoff(attempt), withdrawn);
      }
    }
    return this.#find(request);
  }

  async #find(request: RunRequest): Promise<Run | undefined> {
    const run = await this.#ask(guestRoutes.find, { body: request });
    if (!run) {
      this.#doubtful = request;
      this.setback.value = 'unsent';
    }
    return run;
  }

  #read(id: string, seen?: number): Promise<Run | undefined> {
    const query = seen === undefined ? undefined : { wait: HOLD_SECONDS, seen };
    return this.#ask(guestRoutes.follow, { params: { id }, query });
  }

  /** The run, or nothing once it is certain that the service has no such run for us. */
  async #ask<R extends Route>(route: R, request: RequestOf<R>): Promise<ReplyOf<R> | undefined> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.connection.insist(route, request);
      } catch (error) {
        const { status } = error as Refusal;
        if (status < 429) return undefined;
        await pause(backoff(attempt));
      }
    }
  }

  #settle(run: Run | undefined): void {
    if (run) this.memory.write('runId', run.id);
    this.memory.write('request', this.#doubtful);
    batch(() => {
      this.step.value = undefined;
      if (run) this.run.value = run;
      if (this.cancelling.value && this.busy.value) this.cancel();
      else this.cancelling.value = false;
    });
    this.link.refresh();
    if (run && !hasEnded(run.state)) this.#follow(run.id);
  }

  async #follow(id: string): Promise<void> {
    while (this.run.value?.id === id && !hasEnded(this.run.value.state)) {
      const next = await this.#read(id, this.run.value.revision ?? 0);
      if (next) this.#update(next);
      else if (this.run.value?.id === id && !hasEnded(this.run.value.state)) this.#lose();
      await pause(UPDATE_GAP_MS + (next?.retryAfterSeconds ?? 0) * 1000);
    }
  }

  /** Replies to held requests, cancels and answers can overtake each other. */
  #update(next: Run): void {
    const known = this.run.value;
    if (known?.id !== next.id || hasEnded(known.state)) return;
    if (!hasEnded(next.state) && (next.revision ?? 0) < (known.revision ?? 0)) return;
    this.run.value = next;
    if (hasEnded(next.state)) this.#finish();
  }

  #lose(): void {
    this.run.value = undefined;
    this.setback.value = 'lost';
    this.#finish();
  }

  #finish(): void {
    this.cancelling.value = false;
    this.memory.write('answer', undefined);
    this.link.refresh();
  }
}
