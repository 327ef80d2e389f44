import type { ServerResponse } from 'node:http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '../../../platform/contract/errors.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { linkLimits } from '../contract/limits.ts';
import { LinkBudget } from './link-budget.ts';

/** What an open request costs beside its body, so that tiny stalled ones are bounded too. */
const REQUEST_OVERHEAD_BYTES = 32 * 1024;

/** Call it before the body is read. Throws `busy` if the link has too many bodies on their way. */
export type WatchBody = (linkId: string, request: FastifyRequest, reply: FastifyReply) => void;

/** The most of a body that will be read. An oversized one is refused by its length alone, so that is nothing. */
export function declaredBytesOf({ headers }: FastifyRequest): number {
  const declared = headers['transfer-encoding'] ? limits.bodyBytes : Number(headers['content-length'] ?? 0);
  return declared > limits.bodyBytes ? 0 : declared;
}

/** Bounds the time and memory that JSON bodies take while they arrive. Each link has its own budget. */
export function guardAgainstSlowSenders(bodySeconds: number = linkLimits.bodySeconds): WatchBody {
  const arriving = new LinkBudget();
  return (linkId, request, reply) => {
    const [{ raw }, declared] = [request, declaredBytesOf(request)];
    if (declared === 0) return;
    const cost = declared + REQUEST_OVERHEAD_BYTES;
    // Large bodies may fill only half of the budget, so that a few cannot shut out ordinary guests.
    const budget = linkLimits.arrivingBytesPerLink / (declared > REQUEST_OVERHEAD_BYTES ? 2 : 1);
    const giveBack = arriving.take(linkId, cost, budget);
    if (!giveBack) {
      throw new Refusal('busy', 'Too many requests are arriving for this link.', { retryAfterSeconds: 5 });
    }
    const deadline = setTimeout(() => {
      if (reply.sent) return void raw.destroy();
      reply
        .header('connection', 'close')
        .send(new Refusal('too_slow', `The request took more than ${bodySeconds} seconds to arrive.`));
      release();
    }, bodySeconds * 1000);
    function release(): void {
      clearTimeout(deadline);
      raw.off('close', release);
      giveBack?.();
    }
    // A request closes when its body has been read, or its connection is lost.
    raw.on('close', release);
  };
}

/** The system's own buffers take a reply of this size at once. */
const SMALL_REPLY_BYTES = 64 * 1024;

/** Whether a reply of this size may be sent now. If so, it counts against the link until the response closes. */
export type MakeRoom = (linkId: string, response: ServerResponse, bytes: number) => boolean;

/** Bounds the memory that results take while they are being read, and drops a reader that has stopped. */
export function guardAgainstSlowReaders(): MakeRoom {
  const leaving = new LinkBudget();
  return (linkId, response, bytes) => {
    if (bytes <= SMALL_REPLY_BYTES || response.closed) return true;
    const giveBack = leaving.take(linkId, bytes, linkLimits.leavingBytesPerLink);
    if (!giveBack) return false;
    response.once('close', giveBack);
    response.setTimeout(linkLimits.bodySeconds * 1000, () => response.destroy());
    return true;
  };
}
