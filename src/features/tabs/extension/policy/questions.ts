import type { Answer, Asking, Question } from './requests.ts';
import { Stored } from './stored.ts';

export type Ending = Answer | 'expired' | 'withdrawn';
type Listener = (question: Question, ending: Ending) => unknown;

/** What waits for the owner in this browser. A question outlasts the call that raised it, and the worker. */
export class Questions {
  readonly ready: Promise<void>;
  readonly #open = new Stored<Question[]>('session', 'questions', []);
  readonly #onAsked = new Set<(question: Question) => void>();
  readonly #onEnded = new Set<Listener>();

  constructor() {
    this.ready = this.#open.ready.then(() => {
      for (const question of this.list()) this.#expire(question);
    });
  }

  list(): Question[] {
    return this.#open.value;
  }

  ask(asking: Asking, seconds: number): Question {
    const question = { ...asking, id: crypto.randomUUID(), expiresAt: Date.now() + seconds * 1000 };
    void this.#open.set([...this.list(), question]);
    this.#expire(question);
    for (const listener of this.#onAsked) listener(question);
    return question;
  }

  /** Only the first ending counts. The clock decides whether it is in time, as timers sleep with the computer. */
  async end(id: string, ending: Ending): Promise<void> {
    const question = this.list().find((each) => each.id === id);
    if (!question) return;
    const counted = question.expiresAt > Date.now() ? ending : 'expired';
    const saving = this.#open.set(this.list().filter((each) => each !== question));
    await Promise.all([saving, ...[...this.#onEnded].map((listener) => listener(question, counted))]);
  }

  onAsked(listener: (question: Question) => void): void {
    this.#onAsked.add(listener);
  }

  onEnded(listener: Listener): void {
    this.#onEnded.add(listener);
  }

  /** Resolves to nothing if the signal aborts first. The question then stays open. */
  ending({ id }: Question, signal: AbortSignal): Promise<Ending | undefined> {
    return new Promise((resolve) => {
      const finish = (ending?: Ending): void => {
        this.#onEnded.delete(listener);
        resolve(ending);
      };
      const listener: Listener = (question, ending) => question.id === id && finish(ending);
      this.#onEnded.add(listener);
      signal.addEventListener('abort', () => finish());
      if (signal.aborted) finish();
    });
  }

  #expire({ id, expiresAt }: Question): void {
    setTimeout(() => this.end(id, 'expired'), expiresAt - Date.now());
  }
}
