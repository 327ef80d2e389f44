import { existsSync, readFileSync, rmSync } from 'node:fs';
import { writePrivateFile } from '../core/private-file.ts';

/** Where one key is kept. Setting `undefined` forgets it. */
export interface KeyKeeper {
  get(): string | undefined;
  set(key: string | undefined): void;
}

/** In plain text, readable by its owner alone. Not in the store, whose freed pages would outlive a removed key. */
export function keyFile(file: string): KeyKeeper {
  return {
    get: () => (existsSync(file) ? readFileSync(file, 'utf8') : undefined),
    set: (key) => (key === undefined ? rmSync(file, { force: true }) : writePrivateFile(file, key)),
  };
}
