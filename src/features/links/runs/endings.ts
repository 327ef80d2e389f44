import type { CallToolResult } from '@modelcontextprotocol/client';
import { stringifyExact } from '../../../platform/contract/exact-numbers.ts';
import { isJsonObject } from '../../../platform/contract/json.ts';
import type { CallOutcome } from '../../servers/api.ts';
import type { Run, RunErrorCode, RunState } from '../contract/runs.ts';
import { resultForGuest } from './guest-result.ts';

const DETAIL_LENGTH = 4000;

/** How a run ended. All but `detail` goes to the guest. */
export interface Ending extends Pick<Run, 'state' | 'result' | 'error' | 'refunded'> {
  detail?: string;
}

/** Why we, and not the tool, ended a run. */
export type StopReason =
  'cancelled' | 'denied' | 'unanswered' | 'link_ended' | 'service_stopped' | 'tool_changed' | 'tool_unavailable';

const errors: Record<RunErrorCode, [RunState, string]> = {
  tool_failed: ['failed', 'The tool reported an error. Its owner can see why.'],
  tool_refused: ['failed', 'The tool could not work with this input.'],
  result_too_large: ['failed', 'The result was too large to deliver.'],
  result_removed: ['succeeded', 'The result is no longer stored.'],
  timed_out: ['interrupted', 'The tool took too long and was stopped. It may have done part of its work.'],
  connection_lost: ['interrupted', 'The connection to the tool was lost. It may have done part of its work.'],
  service_stopped: ['interrupted', "The service on the owner's computer stopped before this run ended."],
  cancelled: ['cancelled', 'The run was cancelled.'],
  denied: ['cancelled', 'The owner declined this run.'],
  unanswered: ['cancelled', 'The owner did not answer in time.'],
  link_ended: ['interrupted', 'The link was paused or ended before this run began.'],
  tool_changed: ['failed', 'The tool or the link changed before this run began.'],
  tool_unavailable: ['failed', 'The tool was not available.'],
};

export function endingWith(code: RunErrorCode, detail?: string): Ending {
  const [state, message] = errors[code];
  return { state, error: { code, message }, detail: detail?.slice(0, DETAIL_LENGTH) };
}

/** For a run that is proven not to have reached the tool. */
export function refundWith(code: RunErrorCode, detail?: string): Ending {
  return { ...endingWith(code, detail), refunded: true };
}

export function endingOf(outcome: CallOutcome, stopReason: StopReason | undefined): Ending {
  switch (outcome.kind) {
    case 'answered':
      return outcome.result.isError
        ? toolError(outcome.result)
        : { state: 'succeeded', result: resultForGuest(outcome.result) };
    case 'unsent':
      return stopReason ? refundWith(stopReason) : refundWith('tool_unavailable', outcome.detail);
    case 'failed':
      return endingWith(outcome.cause === 'too_large' ? 'result_too_large' : 'tool_failed', outcome.detail);
    case 'uncertain':
      return outcome.cause === 'aborted'
        ? endingWith(stopReason ?? 'cancelled')
        : endingWith(outcome.cause, outcome.detail);
  }
}

/** A tool's error can hold paths, keys or queries, so a guest reads only words that it marked for them. */
function toolError({ content, structuredContent, _meta }: CallToolResult): Ending {
  const texts = content.flatMap((block) => (block.type === 'text' ? [block.text] : []));
  const detail = texts.join('\n') || (structuredContent === undefined ? undefined : stringifyExact(structuredContent));
  const refusal = _meta?.['sharelet/refusal'];
  if (!isJsonObject(refusal) || typeof refusal.message !== 'string') return endingWith('tool_failed', detail);
  const reason = typeof refusal.reason === 'string' ? refusal.reason : undefined;
  return { ...endingWith('tool_refused', detail), error: { code: 'tool_refused', message: refusal.message, reason } };
}
