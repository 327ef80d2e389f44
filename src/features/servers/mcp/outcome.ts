import { ProtocolError, SdkError, SdkErrorCode } from '@modelcontextprotocol/client';
import { messageOf } from '../../../platform/contract/errors.ts';
import type { CallOutcome } from '../toolbox.ts';
import type { Exchange } from './exchange.ts';
import { faultCodes } from './faults.ts';

type Unanswered = Extract<CallOutcome, { kind: 'failed' | 'uncertain' }>;

/** For a call that its caller or a time limit ended before the server replied. */
export function outcomeOfStop({ stoppedBy, timing }: Exchange): Unanswered {
  if (stoppedBy === 'caller') return { kind: 'uncertain', cause: 'aborted', detail: 'The call was cancelled.' };
  const detail =
    stoppedBy === 'quiet'
      ? `The tool said nothing for ${timing.quietSeconds} seconds.`
      : `The tool was still working after ${timing.runSeconds} seconds.`;
  return { kind: 'uncertain', cause: 'timed_out', detail };
}

/** For a call that was sent. Only a reply from the server makes its end certain. */
export function outcomeOfError(error: unknown, exchange: Exchange, closeReason?: string): Unanswered {
  if (exchange.stoppedBy) return outcomeOfStop(exchange);
  const detail = messageOf(error);
  if (error instanceof ProtocolError && error.code !== faultCodes.streamEnded) {
    return { kind: 'failed', cause: error.code === faultCodes.tooLarge ? 'too_large' : 'error', detail };
  }
  const isMalformed =
    error instanceof SdkError && [SdkErrorCode.InvalidResult, SdkErrorCode.UnsupportedResultType].includes(error.code);
  if (isMalformed) return { kind: 'failed', cause: 'error', detail };
  return { kind: 'uncertain', cause: 'connection_lost', detail: closeReason ?? detail };
}
