import { statSync } from 'node:fs';

/** Gives what `read` makes of the files as they are now: the same object until one of them changes. */
export function followFiles<T>(files: string[], read: (earlier: T | undefined) => T): () => T {
  let last: { stamp: string; value: T } | undefined;
  return () => {
    const stats = files.map((file) => statSync(file, { throwIfNoEntry: false }));
    const stamp = stats.map((each) => `${each?.ino} ${each?.ctimeMs} ${each?.size}`).join();
    if (last?.stamp !== stamp) last = { stamp, value: read(last?.value) };
    return last.value;
  };
}
