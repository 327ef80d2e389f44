import { Refusal } from '../../../platform/contract/errors.ts';
import type { linkLimits } from '../contract/limits.ts';
import type { LiveRun } from './live-run.ts';

export type QueueLimits = Record<
  keyof Pick<
    typeof linkLimits,
    'queuedPerLink' | 'queuedBytesPerLink' | 'queuedInAll' | 'queuedBytesInAll' | 'runningInAll'
  >,
  number
>;

interface Lane {
  parallel: number;
  running: number;
  queue: { run: LiveRun; start(): void }[];
  queuedBytes: number;
}

/**
 * Shares out turns to call tools. Each link has a lane, and lanes take turns. A link with nothing
 * running always gets a turn at once, so no number of slow links can stall another.
 */
export class Scheduler {
  readonly #limits: QueueLimits;
  readonly #lanes = new Map<number, Lane>();
  /** In the order of their next turn. */
  readonly #waiting = new Set<Lane>();
  #running = 0;
  #queued = 0;
  #queuedBytes = 0;

  constructor(queueLimits: QueueLimits) {
    this.#limits = queueLimits;
  }

  refuseIfFull(linkSeq: number, inputBytes: number): void {
    const lane = this.#lanes.get(linkSeq);
    if (!lane || (lane.queue.length === 0 && this.#hasRoom(lane))) return;
    const { queuedPerLink, queuedBytesPerLink, queuedInAll, queuedBytesInAll } = this.#limits;
    const isFull =
      lane.queue.length >= queuedPerLink ||
      lane.queuedBytes + inputBytes > queuedBytesPerLink ||
      this.#queued >= queuedInAll ||
      this.#queuedBytes + inputBytes > queuedBytesInAll;
    if (isFull) throw new Refusal('busy', 'Too many runs are waiting. Try again shortly.', { retryAfterSeconds: 5 });
  }

  /** Returns nothing when the run's turn is now, and else a promise of its turn. `leave` must follow. */
  enter(run: LiveRun): Promise<void> | undefined {
    const { seq, parallel } = run.link;
    const lane: Lane = this.#lanes.get(seq) ?? { parallel, running: 0, queue: [], queuedBytes: 0 };
    this.#lanes.set(seq, lane);
    if (lane.queue.length === 0 && this.#hasRoom(lane)) return void this.#occupy(lane);
    return new Promise((start) => {
      run.moveTo(lane.queue.push({ run, start }));
      this.#count(lane, run, 1);
    });
  }

  leave(run: LiveRun): void {
    const lane = this.#lanes.get(run.link.seq) as Lane;
    const index = lane.queue.findIndex((entry) => entry.run === run);
    if (index === -1) this.#occupy(lane, -1);
    else this.#dequeue(lane, index);
    if (lane.running === 0 && lane.queue.length === 0) this.#lanes.delete(run.link.seq);
    this.#giveTurns();
  }

  setParallel(linkSeq: number, parallel: number): void {
    const lane = this.#lanes.get(linkSeq);
    if (lane) lane.parallel = parallel;
    this.#giveTurns();
  }

  #hasRoom({ running, parallel }: Lane): boolean {
    return running === 0 || (running < parallel && this.#running < this.#limits.runningInAll);
  }

  #giveTurns(): void {
    // A lane that is served moves to the back, where this loop meets it again.
    for (const lane of this.#waiting) {
      if (!this.#hasRoom(lane)) continue;
      const { start } = this.#dequeue(lane, 0);
      if (this.#waiting.delete(lane)) this.#waiting.add(lane);
      this.#occupy(lane);
      start();
    }
  }

  #occupy(lane: Lane, change = 1): void {
    lane.running += change;
    this.#running += change;
  }

  #dequeue(lane: Lane, index: number): Lane['queue'][number] {
    const [entry] = lane.queue.splice(index, 1) as [Lane['queue'][number]];
    this.#count(lane, entry.run, -1);
    entry.run.moveTo(undefined);
    for (let behind = index; behind < lane.queue.length; behind++) lane.queue[behind]?.run.moveTo(behind + 1);
    return entry;
  }

  #count(lane: Lane, { inputBytes }: LiveRun, change: 1 | -1): void {
    lane.queuedBytes += change * inputBytes;
    this.#queuedBytes += change * inputBytes;
    this.#queued += change;
    if (lane.queue.length > 0) this.#waiting.add(lane);
    else this.#waiting.delete(lane);
  }
}
