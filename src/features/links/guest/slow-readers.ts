import type { ServerResponse } from 'node:http';
import { linkLimits } from '../contract/limits.ts';
import { LinkBudget } from './link-budget.ts';

/** The system's own buffers take a reply of this size at once. */
const SMALL_REPLY_BYTES = 64 * 1024;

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
