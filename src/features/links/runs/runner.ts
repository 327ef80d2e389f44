import { Refusal } from '../../../platform/contract/errors.ts';
import { BusyMap } from '../../../platform/system/busy-map.ts';
import { inSlices, rest } from '../../../platform/system/slices.ts';
import { isLarge } from '../../../platform/system/stringify-in-steps.ts';
import type { LifetimeCeilings } from '../ceilings.ts';
import { linkLimits } from '../contract/limits.ts';
import type { LinkRow } from '../links/link-table.ts';
import { type Runnable, runnable } from '../links/status.ts';
import type { Consent } from './consent.ts';
import { dispatch, type Job, objectionTo } from './dispatch.ts';
import { type Ending, endingWith, refundWith } from './endings.ts';
import type { FixedMaskingOf } from './fixed-masking.ts';
import { withoutGuestValues } from './guest-values.ts';
import { LiveRun } from './live-run.ts';
import { type RecordOptions, record } from './record.ts';
import { type InputFacts, readInput } from './run-input.ts';
import type { EndedRun } from './run-table.ts';
import { Scheduler } from './scheduler.ts';

const MINUTE = 60_000;

export interface RunnerOptions extends RecordOptions {
  ceilings: LifetimeCeilings;
  consent: Consent;
  fixedMaskingOf: FixedMaskingOf;
}

export interface RunRequest {
  input: unknown;
  requestId: string;
  /** The guest was not told that the owner sees inputs, so the run is refused if that has begun. */
  unseenByOwner?: boolean;
}

export type FoundRun = LiveRun | EndedRun;

/** Gives a guest's link as it stands now. Throws once the guest may no longer use it. */
export type CurrentLink = () => LinkRow;

/** The one path of a guest's tool call: check, validate, charge, check again, dispatch once, record. */
export class Runner {
  readonly #parts: RunnerOptions;
  readonly #scheduler = new Scheduler(linkLimits);
  readonly #live = new BusyMap<string, { job: Job; done: Promise<void> }>();
  #isStopping = false;

  constructor(parts: RunnerOptions) {
    this.#parts = parts;
  }

  /** Settles what the last process left: a queued run was never sent, and a running one may have been. */
  async recover(): Promise<void> {
    const { runs, results } = this.#parts;
    await Promise.all(
      runs
        .unfinished()
        .map((run) => runs.end(run, (run.state === 'queued' ? refundWith : endingWith)('service_stopped'))),
    );
    await results.recover();
  }

  async find(currentLink: CurrentLink, id: string): Promise<FoundRun | undefined> {
    await this.#parts.runs.load(currentLink());
    return this.#find(currentLink(), id);
  }

  /** The run that this very request started, if it did. */
  async findByRequest(currentLink: CurrentLink, request: RunRequest): Promise<FoundRun | undefined> {
    const link = currentLink();
    const id = this.#idOf(link, request);
    if (!(await this.find(currentLink, id))) return undefined;
    const facts = await this.#read(link, request);
    return sameRequest(await this.find(currentLink, id), facts);
  }

  /** A refusal costs nothing. */
  async start(currentLink: CurrentLink, request: RunRequest, isTrial: boolean): Promise<FoundRun> {
    const link = currentLink();
    const id = this.#idOf(link, request);
    const isLong = isLarge(request.input);
    // What can be refused without reading a large input comes first.
    if (isLong && !(await this.find(currentLink, id))) this.#runnable(currentLink(), 0);
    const facts = await this.#read(link, request);
    await this.#parts.statusOf(currentLink()).fit?.inputs.prepare();
    if (isLong) await rest();
    await this.#parts.runs.load(currentLink());
    return this.#admit(currentLink(), id, request, facts, isTrial);
  }

  /** Synchronous from reading `link` to the charge, which is what makes the limits exact. */
  #admit(link: LinkRow, id: string, request: RunRequest, facts: InputFacts, isTrial: boolean): FoundRun {
    const { runs, toolbox, consent, files: allFiles } = this.#parts;
    const earlier = sameRequest(this.#find(link, id), facts);
    if (earlier) return earlier;
    const { tool, inputs, scope } = this.#runnable(link, facts.bytes);
    const bound = inputs.bind(request.input);
    if (link.askEachRun && request.unseenByOwner) {
      throw new Refusal(
        'tool_changed',
        'The owner now sees and approves each input to this link. Nothing was sent on.',
      );
    }
    if (link.askEachRun) consent.refuseIfCannotAsk(link, facts.characters);
    const fixed = this.#parts.fixedMaskingOf(inputs, request.input);
    const files = allFiles.claim(link.id, id, bound);

    const run = new LiveRun(id, link, facts.fingerprint, facts.bytes);
    const guest = { link: link.id, scope, isTrial, hasFiles: files?.hasFolder === true };
    const turn = link.askEachRun ? undefined : this.#scheduler.enter(run);
    // With nothing to wait for, one commit both charges the run and marks it as sent.
    if (!link.askEachRun && !turn && !files && toolbox.isReady(tool, guest)) run.begin();
    const { inputFingerprint, state } = run;
    const row = runs.insert({ id, link, inputFingerprint, secondCeiling: tool.ceiling, state });
    run.charged = row.saved;
    const job: Job = { run, row, tool, guest, args: bound.args, files, fixed, turn };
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
    await Promise.all(this.#live.values().map(({ done }) => done));
  }

  /** A run's id is a keyed hash of its request id, so one index finds both and nobody can guess it. */
  #idOf(link: LinkRow, { requestId }: RunRequest): string {
    return this.#parts.platform.sign('run', `${link.id} ${requestId}`).slice(0, 22);
  }

  #find(link: LinkRow, id: string): FoundRun | undefined {
    const live = this.#live.get(id)?.job.run;
    return live?.link.seq === link.seq ? live : this.#parts.runs.find(link, id);
  }

  #read(link: LinkRow, { input }: RunRequest): Promise<InputFacts> {
    return inSlices(readInput(input, link.id, this.#parts.platform.sign));
  }

  /** Throws why the link can take no run of this size now, whatever its input. */
  #runnable(link: LinkRow, inputBytes: number): Runnable {
    if (this.#isStopping) throw new Refusal('service_unavailable', 'The service is stopping.');
    const fit = runnable(this.#parts.statusOf(link));
    this.#scheduler.refuseIfFull(link.seq, inputBytes);
    this.#parts.ceilings.refuseIfReached(fit.tool);
    this.#refuseIfTooFast(link);
    return fit;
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
        approvalId = await consent.seek(run, job.row.seq, input);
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
    if (ending) {
      const stored = job.guest.isTrial ? ending : await withoutGuestValues(ending, job, input);
      await record(job, stored, this.#parts, () => this.#isStopping);
    }
    this.#live.delete(run.id);
  }
}

function sameRequest(earlier: FoundRun | undefined, { fingerprint }: InputFacts): FoundRun | undefined {
  if (earlier && earlier.inputFingerprint !== fingerprint) {
    throw new Refusal('request_conflict', 'This request id was already used with a different input.');
  }
  return earlier;
}
