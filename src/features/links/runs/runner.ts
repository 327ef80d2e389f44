import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, Refusal } from '../../../platform/contract/errors.ts';
import { stringifyExact } from '../../../platform/contract/exact-numbers.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { canonicalJson } from '../../../platform/system/keys.ts';
import type { LifetimeCeilings } from '../ceilings.ts';
import { linkLimits } from '../contract/limits.ts';
import type { Files } from '../files/index.ts';
import type { LinkRow } from '../links/link-table.ts';
import { endOf, refuseIfEnded, runnable } from '../links/status.ts';
import type { Consent } from './consent.ts';
import { type DispatchOptions, dispatch, type Job, objectionTo } from './dispatch.ts';
import { type Ending, endingWith, refundWith } from './endings.ts';
import type { FixedMaskingOf } from './fixed-masking.ts';
import { withoutGuestValues } from './guest-values.ts';
import { measureInput } from './input-size.ts';
import { LiveRun } from './live-run.ts';
import type { ResultTable } from './result-table.ts';
import type { EndedRun } from './run-table.ts';
import { Scheduler } from './scheduler.ts';

const MINUTE = 60_000;

export interface RunnerOptions extends DispatchOptions {
  results: ResultTable;
  ceilings: LifetimeCeilings;
  files: Files;
  consent: Consent;
  fixedMaskingOf: FixedMaskingOf;
}

export interface RunRequest {
  input: unknown;
  requestId: string;
  /** The guest was not told that the owner sees inputs, so the run is refused if that has begun. */
  unseenByOwner?: boolean;
}

export type FoundRun = LiveRun | (EndedRun & { id: string });

/** The one path of a guest's tool call: check, validate, charge, check again, dispatch once, record. */
export class Runner {
  readonly #parts: RunnerOptions;
  readonly #scheduler = new Scheduler(linkLimits);
  readonly #live = new Map<string, { job: Job; done: Promise<void> }>();
  #isStopping = false;

  constructor(parts: RunnerOptions) {
    this.#parts = parts;
  }

  /** Settles what the last process left: a queued run was never sent, and a running one may have been. */
  recover(): Promise<void> {
    const { platform, runs } = this.#parts;
    return platform.store.write(() => {
      for (const { seq, state } of runs.unfinished()) {
        runs.end(seq, (state === 'queued' ? refundWith : endingWith)('service_stopped'));
      }
    });
  }

  find(link: LinkRow, id: string): FoundRun | undefined {
    const live = this.#live.get(id)?.job.run;
    if (live) return live.link.seq === link.seq ? live : undefined;
    const ended = this.#parts.runs.find(id);
    return ended?.link === link.seq ? { ...ended, id } : undefined;
  }

  /** The run that this very request started, if it did. */
  findByRequest(link: LinkRow, request: RunRequest): FoundRun | undefined {
    return this.#earlier(link, this.#idOf(link, request), request);
  }

  /**
   * Synchronous from reading `link` to the charge, which is what makes the limits exact.
   * A refusal costs nothing.
   */
  start(link: LinkRow, request: RunRequest, isTrial: boolean): FoundRun {
    const { platform, runs, statusOf, toolbox, ceilings, consent, files: allFiles } = this.#parts;
    refuseIfEnded(link);
    const id = this.#idOf(link, request);
    const earlier = this.#earlier(link, id, request);
    if (earlier) return earlier;
    // What can be refused without reading the input comes first, since the input may be large.
    if (this.#isStopping) throw new Refusal('service_unavailable', 'The service is stopping.');
    const { tool, inputs, scope } = runnable(statusOf(link));
    const { inputFingerprint, inputCharacters, inputBytes } = this.#measure(link, request);
    this.#scheduler.refuseIfFull(link.seq, inputBytes);
    const bound = inputs.bind(request.input);
    ceilings.refuseIfReached(tool);
    this.#refuseIfTooFast(link);
    if (link.askEachRun && request.unseenByOwner) {
      throw new Refusal(
        'tool_changed',
        'The owner now sees and approves each input to this link. Nothing was sent on.',
      );
    }
    if (link.askEachRun) consent.refuseIfCannotAsk(link, inputCharacters);
    const fixed = this.#parts.fixedMaskingOf(inputs, request.input);
    const files = allFiles.claim(link.id, id, bound);

    const run = new LiveRun(id, link, inputFingerprint, inputBytes);
    const guest = { link: link.id, scope, isTrial, hasFiles: files?.hasFolder === true };
    const job: Job = { run, seq: 0, tool, guest, args: bound.args, files, fixed, turn: undefined };
    if (!link.askEachRun) job.turn = this.#scheduler.enter(run);
    // With nothing to wait for, one commit both charges the run and marks it as sent.
    if (!link.askEachRun && !job.turn && !files && toolbox.isReady(tool, guest)) run.begin();
    run.charged = platform.store.write(() => {
      job.seq = runs.insert({ id, link, inputFingerprint, secondCeiling: tool.ceiling, state: run.state });
    });
    this.#live.set(id, { job, done: this.#carryOut(job, request.input) });
    return run;
  }

  /** Refunds at once the waiting runs that a change to one link, or to all, has made void. */
  reconsider(link?: LinkRow): void {
    for (const { job } of this.#live.values()) {
      const isAffected = job.run.state === 'queued' && (!link || job.run.link.seq === link.seq);
      const objection = isAffected && objectionTo(job, this.#parts);
      if (objection) job.run.stop(objection);
    }
    if (link) this.#scheduler.setParallel(link.seq, link.parallel);
  }

  async stop(): Promise<void> {
    this.#isStopping = true;
    for (const { job } of this.#live.values()) job.run.stop('service_stopped');
    await Promise.all([...this.#live.values()].map(({ done }) => done));
  }

  /** A run's id is a keyed hash of its request id, so one index finds both and nobody can guess it. */
  #idOf(link: LinkRow, { requestId }: RunRequest): string {
    return this.#parts.platform.sign('run', `${link.id} ${requestId}`).slice(0, 22);
  }

  #earlier(link: LinkRow, id: string, request: RunRequest): FoundRun | undefined {
    const earlier = this.find(link, id);
    if (earlier && earlier.inputFingerprint !== this.#measure(link, request).inputFingerprint) {
      throw new Refusal('request_conflict', 'This request id was already used with a different input.');
    }
    return earlier;
  }

  #measure(
    link: LinkRow,
    { input }: RunRequest,
  ): { inputFingerprint: string; inputCharacters: number; inputBytes: number } {
    const overhead = measureInput(input);
    const inputJson = canonicalJson(input);
    const inputFingerprint = this.#parts.platform.sign('input', `${link.id} ${inputJson}`).slice(0, 22);
    return { inputFingerprint, inputCharacters: inputJson.length, inputBytes: inputJson.length + overhead };
  }

  #refuseIfTooFast(link: LinkRow): void {
    if (link.ratePerMinute === 0) return;
    const oldest = this.#parts.runs.admittedAt(link, link.runsAdmitted - link.ratePerMinute + 1) ?? 0;
    const wait = oldest + MINUTE - Date.now();
    // More than a minute means that the clock was set back.
    if (wait <= 0 || wait > MINUTE) return;
    const message = `This link allows ${link.ratePerMinute} runs a minute.`;
    throw new Refusal('rate_limited', message, { retryAfterSeconds: Math.ceil(wait / 1000) });
  }

  async #carryOut(job: Job, input: unknown): Promise<void> {
    const { platform, consent } = this.#parts;
    const { run, files } = job;
    let isScheduled = !run.link.askEachRun;
    let ending: Ending | undefined;
    let approvalId: string | undefined;
    try {
      await run.charged;
      platform.changes.emit('runs');
      if (!isScheduled) {
        // Runs that wait for the owner hold no place, so that an approved one is not stuck behind them.
        approvalId = await consent.seek(run, job.seq, input);
        job.turn = this.#scheduler.enter(run);
        isScheduled = true;
        if (!run.stopReason) run.approve();
      }
      ending = await dispatch(job, this.#parts);
    } catch (error) {
      platform.log.error({ err: error }, 'a run could not be charged');
    }
    if (isScheduled) this.#scheduler.leave(run);
    if (approvalId && ending?.refunded) {
      await this.#parts.consent
        .fail(approvalId, `The run was not sent. ${ending.error?.message}`)
        .catch((err) => platform.log.error({ err }, 'an approved run was not marked as unsent'));
    }
    if (files)
      await files
        .release(ending && !ending.refunded ? 'sent' : 'unsent')
        .catch((err) => platform.log.error({ err }, "a run's files remain"));
    if (ending) await this.#record(job, job.guest.isTrial ? ending : await withoutGuestValues(ending, job, input));
    this.#live.delete(run.id);
  }

  /** The guest hears of an ending only once it is on disk, so a full disk is waited out. */
  async #record({ run, seq, files }: Job, given: Ending): Promise<void> {
    const { platform, links, runs, results } = this.#parts;
    const { ending, guestJson } = serialise(run.id, given);
    const hasLinkEnded = (): boolean => endOf(links.find(run.link.id) as LinkRow) !== undefined;
    for (;;) {
      try {
        await platform.store.write(() => {
          runs.end(seq, ending);
          if (hasLinkEnded()) return;
          results.keep({
            run: seq,
            link: run.link.seq,
            awaitsGuest: !run.isWatched && !ending.error,
            guestJson,
            ownerDetail: ending.detail,
          });
        });
        break;
      } catch (error) {
        platform.log.error({ err: error }, "a run's ending could not be saved");
        if (this.#isStopping) return;
        await sleep(1000);
      }
    }
    run.end(guestJson);
    if (run.link.runsUsed + 1 === run.link.runsLimit && !ending.refunded) {
      platform.notices.emit('notice', { kind: 'used_up', text: `The link "${run.link.title}" has no runs left.` });
    }
    platform.changes.emit('runs');
    if (files && hasLinkEnded())
      await this.#parts.files.purge(run.link.id).catch((err) => platform.log.error({ err }, "a link's files remain"));
  }
}

function serialise(id: string, ending: Ending): { ending: Ending; guestJson: string } {
  const { state, result, error, refunded } = ending;
  try {
    const guestJson = stringifyExact({ id, state, result, error, refunded });
    const bytes = Buffer.byteLength(guestJson);
    if (bytes <= limits.resultBytes) return { ending, guestJson };
    return serialise(
      id,
      endingWith('result_too_large', `The result has ${bytes} bytes; the limit is ${limits.resultBytes}.`),
    );
  } catch (tooDeep) {
    return serialise(id, endingWith('result_too_large', messageOf(tooDeep)));
  }
}
