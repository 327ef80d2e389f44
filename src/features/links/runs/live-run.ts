import { Refusal } from '../../../platform/contract/errors.ts';
import { newId } from '../../../platform/system/keys.ts';
import { LentSignal } from '../../../platform/system/lent-signal.ts';
import type { LongText } from '../../../platform/system/stringify-in-steps.ts';
import type { Answer, Progress, ToolQuestion } from '../../servers/contract/tools.ts';
import type { Run } from '../contract/runs.ts';
import { checkAnswer } from '../inputs/index.ts';
import type { LinkRow } from '../links/link-table.ts';
import type { StopReason } from './endings.ts';

/** A run that has not ended: what only memory knows of it, and who is waiting on it. */
export class LiveRun {
  state: 'queued' | 'running' = 'queued';
  revision = 0;
  stopReason: StopReason | undefined;
  /** The guest's view of the ended run. Set only once that is on disk. */
  finalJson: LongText | undefined;
  /** Settles with the commit that charged this run. Say nothing about the run before then. */
  charged: Promise<unknown> = Promise.resolve();
  /** What the guest has answered to the tool's questions. */
  readonly answers: object[] = [];
  #awaitsApproval: true | undefined;
  #queuePosition: number | undefined;
  #progress: Progress | undefined;
  readonly #questions: { id: string; question: ToolQuestion; settle(answer: Answer): void }[] = [];
  readonly #abort = new LentSignal();
  readonly #watchers = new Set<() => void>();

  constructor(
    readonly id: string,
    /** As it stood at admission. */
    readonly link: LinkRow,
    readonly inputFingerprint: string,
    readonly inputBytes: number,
  ) {
    if (link.askEachRun) this.#awaitsApproval = true;
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  get isWatched(): boolean {
    return this.#watchers.size > 0;
  }

  get view(): Run {
    const asked = this.#questions[0];
    return {
      id: this.id,
      state: this.state,
      revision: this.revision,
      queuePosition: this.#queuePosition,
      awaitsApproval: this.#awaitsApproval,
      progress: this.#progress,
      question: asked && { id: asked.id, ...asked.question },
    };
  }

  /** Returns the way to stop watching. */
  watch(onChange: () => void): () => void {
    this.#watchers.add(onChange);
    return () => this.#watchers.delete(onChange);
  }

  approve(): void {
    this.#awaitsApproval = undefined;
    this.#changed();
  }

  moveTo(queuePosition: number | undefined): void {
    this.#queuePosition = queuePosition;
    this.#changed();
  }

  begin(): void {
    this.state = 'running';
    this.#changed();
  }

  report(progress: Progress): void {
    this.#progress = progress;
    this.#changed();
  }

  ask(question: ToolQuestion): Promise<Answer> {
    return new Promise((settle) => {
      this.#questions.push({ id: newId(), question, settle });
      this.#changed();
    });
  }

  answer(questionId: string, answer: Answer): void {
    const asked = this.#questions[0];
    if (asked?.id !== questionId) throw new Refusal('conflict', 'The tool is no longer asking this question.');
    if (answer.action === 'accept') checkAnswer(asked.question.schema, answer.content);
    if (answer.action === 'accept') this.answers.push(answer.content);
    this.#questions.shift();
    asked.settle(answer);
    this.#changed();
  }

  /** The first reason stands. */
  stop(reason: StopReason): void {
    this.stopReason ??= reason;
    this.#abort.abort();
  }

  end(finalJson: LongText): void {
    this.finalJson = finalJson;
    this.#abort.giveBack();
    for (const { settle } of this.#questions.splice(0)) settle({ action: 'cancel' });
    this.#changed();
  }

  #changed(): void {
    this.revision += 1;
    for (const watcher of this.#watchers) watcher();
  }
}
