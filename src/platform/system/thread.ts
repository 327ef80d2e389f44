import { parentPort, Worker } from 'node:worker_threads';
import { messageOf } from '../contract/errors.ts';
import { builtPath } from './install.ts';

/** A thread holds about 10 MB, which an idle service gives back. */
const IDLE_MILLISECONDS = 30_000;

type Reply<Answer> = { answer: Answer } | { failure: string };

interface Running<Answer> {
  worker: Worker;
  idle: NodeJS.Timeout;
  waiting: { resolve(answer: Answer): void; reject(error: Error): void }[];
  hasAnswered: boolean;
}

/** A `NAME.child.ts` on a thread of its own, which starts with the first call. It answers calls in their order. */
export class Thread<Question, Answer> {
  #running: Running<Answer> | undefined;

  constructor(
    private readonly name: string,
    private readonly workerData?: unknown,
  ) {}

  /** Whether a call would not wait for the thread to start. */
  get isReady(): boolean {
    return this.#running?.hasAnswered === true;
  }

  /** Rejects with what the child threw, or because the thread ended. */
  call(question: Question): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.#running ??= this.#start();
      const { worker, waiting } = this.#running;
      worker.postMessage(question);
      if (waiting.push({ resolve, reject }) === 1) worker.ref();
    });
  }

  async stop(): Promise<void> {
    const worker = this.#running?.worker;
    this.#running = undefined;
    await worker?.terminate();
  }

  #start(): Running<Answer> {
    const worker = new Worker(builtPath('children', `${this.name}.js`), { workerData: this.workerData, execArgv: [] });
    const idle = setTimeout(() => running.waiting.length === 0 && this.stop(), IDLE_MILLISECONDS).unref();
    const running: Running<Answer> = { worker, idle, waiting: [], hasAnswered: false };
    const end = (error: Error): void => {
      clearTimeout(idle);
      if (this.#running === running) this.#running = undefined;
      for (const { reject } of running.waiting.splice(0)) reject(error);
    };
    worker.on('message', (reply: Reply<Answer>) => {
      const call = running.waiting.shift();
      running.hasAnswered = true;
      idle.refresh();
      if (running.waiting.length === 0) worker.unref();
      if ('answer' in reply) call?.resolve(reply.answer);
      else call?.reject(new Error(reply.failure));
    });
    worker.on('error', end).on('exit', () => end(new Error(`the ${this.name} thread has ended`)));
    return running;
  }
}

/** The child's side of a `Thread`. */
export function answerCalls<Question, Answer>(answerTo: (question: Question) => Answer): void {
  parentPort?.on('message', (question: Question) => {
    try {
      parentPort?.postMessage({ answer: answerTo(question) });
    } catch (error) {
      parentPort?.postMessage({ failure: messageOf(error) });
    }
  });
}
