import type { Refusal, RefusalCode } from '../../../platform/contract/errors.ts';
import { addressOf } from '../../../platform/contract/route.ts';
import type { Upload } from '../../../platform/contract/tool-data.ts';
import { guestRoutes } from '../contract/guest-routes.ts';
import { backoff, pause } from './waiting.ts';

/** Cloudflare takes no body over 100 MB. */
const MOST_BYTES = 64 * 2 ** 20;
/** Parts grow while each takes less than this. */
const QUICK_MS = 4000;
/** About five minutes of trying one part. */
const ATTEMPTS = 45;
const passing: RefusalCode[] = ['host_offline', 'too_slow', 'busy', 'rate_limited', 'paused', 'tool_unavailable'];

/** Posts some of a file. It tells `onSent` how many of these bytes have left. */
export type PostBytes = (address: string, bytes: Blob, onSent: (bytes: number) => void) => Promise<Upload>;

interface Options {
  post: PostBytes;
  onSent(bytes: number): void;
  remove(id: string): void;
  signal: AbortSignal;
  leastBytes: number;
}

/** Sends a file in parts, and goes on after a lost connection from the last part that arrived. */
export async function sendInParts(file: File, pointer: string, options: Options): Promise<Upload> {
  const { post, onSent, remove, signal, leastBytes } = options;
  const query = { name: file.name, pointer, size: file.size };
  let upload = await post(addressOf(guestRoutes.upload, { query }), new Blob(), onSent);
  for (let partBytes = leastBytes, failures = 0; upload.bytes < file.size; ) {
    const [{ id, bytes: offset }, startedAt] = [upload, Date.now()];
    const address = addressOf(guestRoutes.uploadPart, { params: { id }, query: { offset } });
    try {
      upload = await post(address, file.slice(offset, offset + partBytes), (bytes) => onSent(offset + bytes));
      if (Date.now() - startedAt < QUICK_MS) partBytes = Math.min(2 * partBytes, MOST_BYTES);
      failures = 0;
    } catch (error) {
      if (!passing.includes((error as Refusal).code) || ++failures === ATTEMPTS) {
        remove(id);
        throw error;
      }
      partBytes = leastBytes;
      await pause(backoff(failures), signal);
    }
  }
  return upload;
}
