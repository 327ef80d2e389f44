import type { Readable, Writable } from 'node:stream';
import { markerFor } from '../../../platform/vault/contract/secrets.ts';
import { createMasker, type Masker } from '../../../platform/vault/masking/masker.ts';
import type { LentSecret } from '../contract/secrets.ts';

/** A writer that is quiet for this long has probably ended a line or a prompt. */
const PAUSE_MILLISECONDS = 50;

/** For the output of a command that holds these. */
export function maskerFor(secrets: Pick<LentSecret, 'name' | 'value'>[]): Masker {
  return createMasker(
    secrets.map(({ name, value }) => ({ value, marker: markerFor(name), inParts: true, held: true })),
  );
}

/** Pipes `from` to `to` through the masker. When the writer pauses, all that cannot begin a secret is shown. */
export function passMasked(from: Readable, to: Writable, masker: Masker): void {
  const stream = masker.stream();
  const pause = setTimeout(() => from.isPaused() || to.write(stream.settle()), PAUSE_MILLISECONDS);
  from.on('data', (chunk: Buffer) => {
    if (!to.write(stream.push(chunk))) from.pause();
    pause.refresh();
  });
  to.on('drain', () => {
    from.resume();
    pause.refresh();
  });
  from.on('end', () => {
    clearTimeout(pause);
    to.write(stream.end());
  });
  // As in `… | head`: the command learns that nobody reads on.
  to.on('error', () => from.destroy());
}
