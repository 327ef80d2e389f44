import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../../platform/contract/errors.ts';
import { limits } from '../../../platform/contract/limits.ts';
import type { GuestDoor } from '../../../platform/feature.ts';
import { holdUntil } from '../../../platform/hold.ts';
import type { Platform } from '../../../platform/platform.ts';
import { inSlices } from '../../../platform/system/slices.ts';
import { type LongText, textOf } from '../../../platform/system/stringify-in-steps.ts';
import type { Answer } from '../../servers/contract/tools.ts';
import type { GuestLink } from '../contract/links.ts';
import { hasEnded, type Run } from '../contract/runs.ts';
import type { FileAccess } from '../files/index.ts';
import type { CompiledInputs } from '../inputs/index.ts';
import type { LinkRow, LinkTable } from '../links/link-table.ts';
import { refuseIfEnded, runnable, type StatusOf } from '../links/status.ts';
import type { Tokens } from '../links/tokens.ts';
import type { Views } from '../links/views.ts';
import { endingWith } from '../runs/endings.ts';
import { LiveRun } from '../runs/live-run.ts';
import type { ResultTable } from '../runs/result-table.ts';
import { measureInput } from '../runs/run-input.ts';
import type { FoundRun, Runner, RunRequest } from '../runs/runner.ts';
import type { MakeRoom } from './slow-clients.ts';

/** How long a reply waits for a quick run, to save the guest a second request. */
const QUICK_RUN_MILLISECONDS = 1000;
const POLL_SECONDS = 2;

export interface AccessOptions {
  platform: Platform;
  table: LinkTable;
  tokens: Tokens;
  views: Views;
  statusOf: StatusOf;
  runner: Runner;
  results: ResultTable;
  makeRoom: MakeRoom;
}

/** A `Run` as JSON. Results are large, so they are not parsed only to be written again. */
export interface RunReply {
  hasEnded: boolean;
  json: LongText;
}

/** All that the holder of a link can do. Guest routes receive this, never the store. */
export class GuestAccess implements FileAccess {
  readonly linkId: string;
  /** Whether a reply may wait for news of a run. If not, it says when to ask again. */
  mayHold = true;
  hasStartedRun = false;
  readonly #tokenEpoch: number;
  readonly #isTrial: boolean;
  readonly #parts: AccessOptions;
  readonly #response: ServerResponse;

  /** Throws unless the token is of a link that this door serves and that has not ended. */
  constructor(parts: AccessOptions, token: string, door: GuestDoor, response: ServerResponse) {
    const { link, isTrial = false } = parts.tokens.linkOf(token) ?? {};
    if (!link || ((link.localOnly || isTrial) && door !== 'local')) throw unknownLink();
    refuseIfEnded(link);
    this.linkId = link.id;
    this.#tokenEpoch = link.tokenEpoch;
    this.#isTrial = isTrial;
    this.#parts = parts;
    this.#response = response;
  }

  describe(): GuestLink {
    return this.#parts.views.forGuest(this.#link());
  }

  runnableInputs(): CompiledInputs {
    return runnable(this.#parts.statusOf(this.#link())).inputs;
  }

  /** Spends one run, unless this request has been made before. */
  async start(request: RunRequest): Promise<RunReply> {
    const run = await this.#parts.runner.start(this.#link, request, this.#isTrial);
    this.hasStartedRun = run instanceof LiveRun;
    return this.#replyOnceEnded(run);
  }

  async findStarted(request: RunRequest): Promise<RunReply> {
    return this.#reply(known(await this.#parts.runner.findByRequest(this.#link, request)));
  }

  /** Waits for a change after revision `seen`, or after now. */
  async follow(runId: string, waitSeconds: number, seen?: number): Promise<RunReply> {
    const run = await this.#run(runId);
    if (
      run instanceof LiveRun &&
      !run.finalJson &&
      this.mayHold &&
      waitSeconds > 0 &&
      (seen ?? run.revision) === run.revision
    ) {
      await holdUntil((wake) => run.watch(wake), Math.min(waitSeconds, limits.heldRequestSeconds) * 1000);
      // The link may have ended, or been given a new token, meanwhile.
      this.#link();
    }
    return this.#reply(run);
  }

  /** Refunds a run that has not reached the tool. One that has still counts. */
  async cancel(runId: string): Promise<RunReply> {
    const run = await this.#run(runId);
    if (run instanceof LiveRun) run.stop('cancelled');
    return this.#replyOnceEnded(run);
  }

  async answer(runId: string, questionId: string, answer: Answer): Promise<RunReply> {
    if (answer.action === 'accept') await inSlices(measureInput(answer.content));
    const run = await this.#run(runId);
    if (!(run instanceof LiveRun)) throw new Refusal('conflict', 'This run has already ended.');
    run.answer(questionId, answer);
    return this.#reply(run);
  }

  /** Read afresh for each step, since a body may take a while to arrive. */
  readonly #link = (): LinkRow => {
    const link = this.#parts.table.find(this.linkId);
    if (link?.tokenEpoch !== this.#tokenEpoch) throw unknownLink();
    refuseIfEnded(link);
    return link;
  };

  async #run(id: string): Promise<FoundRun> {
    return known(await this.#parts.runner.find(this.#link, id));
  }

  async #replyOnceEnded(run: FoundRun): Promise<RunReply> {
    if (run instanceof LiveRun) {
      await run.charged;
      if (!run.finalJson && this.mayHold)
        await holdUntil((wake) => run.watch(() => run.finalJson && wake()), QUICK_RUN_MILLISECONDS);
    }
    return this.#reply(run);
  }

  async #reply(run: FoundRun): Promise<RunReply> {
    if (run instanceof LiveRun) {
      await run.charged;
      if (!run.finalJson) return replyOf(this.mayHold ? run.view : { ...run.view, retryAfterSeconds: POLL_SECONDS });
      return this.#hasRoomFor(run.finalJson) ? { hasEnded: true, json: run.finalJson } : askAgainFor(run.id);
    }
    const { results } = this.#parts;
    const stored = results.find(run.seq);
    if (stored && !this.#hasRoomFor(stored)) return askAgainFor(run.id);
    // At worst, a failure here keeps the public address open for longer.
    if (stored?.awaitsGuest) results.markDelivered(run.seq).catch(() => {});
    const json = await stored?.read();
    if (json) return { hasEnded: true, json };
    const { id, state, errorCode, refunded } = run;
    const { error } = endingWith(errorCode ?? 'result_removed');
    return replyOf({ id, state, error, refunded: refunded ? true : undefined });
  }

  #hasRoomFor({ bytes }: { bytes: number }): boolean {
    return this.#parts.makeRoom(this.linkId, this.#response, bytes);
  }
}

function replyOf(run: Run): RunReply {
  return { hasEnded: hasEnded(run.state), json: textOf(JSON.stringify(run)) };
}

/** The run has been charged, so it is not refused: every client goes on following one that is still running. */
function askAgainFor(id: string): Promise<RunReply> {
  return sleep(QUICK_RUN_MILLISECONDS, replyOf({ id, state: 'running', revision: 0 }));
}

function unknownLink(): Refusal {
  return new Refusal('unknown_link', 'This link is not known here. Check that all of it was copied.');
}

function known(run: FoundRun | undefined): FoundRun {
  if (!run) throw new Refusal('not_found', 'This link has no such run.');
  return run;
}
