import { createWriteStream } from 'node:fs';
import { finished, type Readable, Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { FileLimits } from '../contract/limits.ts';

/** Lets several chunks go to disk in one write. */
const BUFFER_BYTES = 512 * 1024;

export interface ReceiveOptions extends Pick<FileLimits, 'paceBytes' | 'paceSeconds'> {
  /** Told the size so far before more is written. Throws to refuse it. */
  admit(bytes: number): void;
  /** Where the body goes in a file that exists. Without it, the file is new. */
  offset?: number;
  signal: AbortSignal;
}

/** Streams a body to a file. The body stays open after a failure, so that a reply can still be sent. */
export async function receive(
  body: Readable,
  path: string,
  { admit, offset, signal, paceBytes, paceSeconds }: ReceiveOptions,
): Promise<void> {
  let bytes = 0;
  const meter = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      bytes += chunk.length;
      try {
        admit(bytes);
      } catch (refusal) {
        return done(refusal as Error);
      }
      done(null, chunk);
    },
  });

  let due = paceBytes;
  const pace = setInterval(() => {
    // A body that waits for the disk is late because of this computer, not its sender.
    const isLate = bytes < due && !body.isPaused() && !body.readableEnded;
    if (isLate) meter.destroy(new Refusal('too_slow', 'The upload was too slow, and was stopped.'));
    due = bytes + paceBytes;
  }, paceSeconds * 1000);
  const cutShort = (): void => void meter.destroy(new Refusal('invalid_request', 'The upload was cut short.'));
  finished(body, { signal }, (error) => error && cutShort());

  const file = createWriteStream(path, {
    flags: offset === undefined ? 'wx' : 'r+',
    start: offset,
    mode: 0o600,
    highWaterMark: BUFFER_BYTES,
  });
  try {
    await pipeline(body.pipe(meter), file);
  } finally {
    clearInterval(pace);
    // A file that is still being opened would appear after its caller had removed it.
    if (!file.closed) await new Promise<void>((resolve) => file.once('close', resolve));
  }
}
