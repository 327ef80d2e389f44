import { once } from 'node:events';
import { messageOf } from '../../../platform/contract/errors.ts';
import { isJsonObject, type JsonObject } from '../../../platform/contract/json.ts';
import type { Platform } from '../../../platform/platform.ts';
import { FileCheck } from '../../../platform/vault/file-check/check.ts';
import type { GuestRun, Tool, Toolbox } from '../../servers/api.ts';
import type { RunFiles } from '../files/index.ts';
import type { LinkRow, LinkTable } from '../links/link-table.ts';
import type { StatusOf } from '../links/status.ts';
import { type Ending, endingOf, endingWith, refundWith, type StopReason } from './endings.ts';
import { type FixedMasking, maskEnding } from './fixed-masking.ts';
import type { LiveRun } from './live-run.ts';
import type { ChargedRun, RunTable } from './run-table.ts';

/** A run that has been charged, with all it takes to call its tool. */
export interface Job {
  run: LiveRun;
  row: ChargedRun;
  tool: Tool;
  guest: GuestRun;
  args: JsonObject;
  files: RunFiles | undefined;
  /** Set if the link fixes a credential or a path. */
  fixed: FixedMasking | undefined;
  turn: Promise<void> | undefined;
}

export interface DispatchOptions {
  platform: Platform;
  links: LinkTable;
  runs: RunTable;
  toolbox: Toolbox;
  statusOf: StatusOf;
}

/** Why a run that was admitted may no longer be sent, if there is a reason. */
export function objectionTo({ run, tool }: Job, { links, statusOf }: DispatchOptions): StopReason | undefined {
  const link = links.find(run.link.id) as LinkRow;
  const { status, fit } = statusOf(link);
  if (status === 'closed' || status === 'expired' || status === 'paused') return 'link_ended';
  if (link.tokenEpoch !== run.link.tokenEpoch) return 'link_ended';
  if (status === 'held' || link.inputsRevision !== run.link.inputsRevision) return 'tool_changed';
  if (link.askEachRun > run.link.askEachRun) return 'tool_changed';
  if (!fit) return 'tool_unavailable';
  return fit.tool.fingerprint === tool.fingerprint ? undefined : 'tool_changed';
}

/** Takes a job to its tool, once at most. Never rejects. */
export async function dispatch(job: Job, options: DispatchOptions): Promise<Ending> {
  try {
    return await send(job, options);
  } finally {
    // No other run may begin in that process while this one's files are in it.
    if (job.files)
      await job.files.withdraw().catch((err) => options.platform.log.error({ err }, "a run's files remain"));
    job.guest.turn?.end();
  }
}

async function send(job: Job, options: DispatchOptions): Promise<Ending> {
  const { run, files, guest } = job;
  function maySend(): boolean {
    const objection = run.stopReason ?? objectionTo(job, options);
    if (objection) run.stop(objection);
    return !objection;
  }

  try {
    if (run.state === 'queued') await awaitTurn(job, options, maySend);
  } catch (error) {
    if (maySend()) return refundWith('tool_unavailable', messageOf(error));
  }
  if (run.stopReason) return refundWith(run.stopReason);

  const masked = <T>(said: T): T => job.fixed?.maskDeep(said) ?? said;
  const shown = (text: string): string => masked(files?.hidePaths(text) ?? text);
  const outcome = await options.toolbox.call(job.tool, job.args, {
    guest,
    signal: run.signal,
    maySend,
    onProgress: ({ progress, total, message }) => run.report({ progress, total, message: message && shown(message) }),
    ask: ({ message, schema }) => run.ask({ message: shown(message), schema: masked(schema) }),
  });
  const ending = endingOf(outcome, run.stopReason);
  if (outcome.blocked && ending.error) ending.detail = [outcome.blocked, ending.detail].filter(Boolean).join('\n');
  return maskEnding(files ? await withFiles(ending, files, fileCheckOf(job)) : ending, job.fixed);
}

/** A run with files has always taken a turn. Without credentials, nothing is checked. */
function fileCheckOf({ guest, fixed }: Job): FileCheck | undefined {
  const maskings = [guest.turn?.masking, fixed?.credentials].filter((masking) => masking !== undefined);
  return maskings.length > 0 ? new FileCheck(maskings) : undefined;
}

/** On disk the run stays `queued` until the last moment, as a crash refunds only those. */
async function awaitTurn(
  job: Job,
  { platform, runs, toolbox }: DispatchOptions,
  maySend: () => boolean,
): Promise<void> {
  const { run, files } = job;
  if (run.stopReason) return;
  const stopped = once(run.signal, 'abort');
  await Promise.race([job.turn, stopped]);
  if (!maySend()) return;
  job.guest.turn = await toolbox.takeTurn(job.tool, job.guest, run.signal);
  if (files && maySend()) job.args = await files.prepare(job.guest.turn.runsFolder);
  if (!maySend()) return;
  await runs.markRunning(job.row);
  run.begin();
  platform.changes.emit('runs');
}

async function withFiles({ detail, ...forGuest }: Ending, files: RunFiles, check?: FileCheck): Promise<Ending> {
  try {
    const hide = (_key: string, value: unknown): unknown => {
      if (typeof value === 'string') return files.hidePaths(value);
      if (!isJsonObject(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([key, member]) => [files.hidePaths(key), member]));
    };
    const ending: Ending = { ...JSON.parse(JSON.stringify(forGuest, hide)), detail };
    ending.result?.content.push(...(await files.collect(check)));
    return ending;
  } catch (error) {
    return endingWith('tool_failed', messageOf(error));
  }
}
