import { readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { exists } from './exists.ts';

/** Replaces a file atomically, with one that only its owner can read. */
export function writePrivateFile(file: string, text: string): void {
  writeFileAtomic.sync(file, text, { mode: 0o600 });
}

export function readOrCreatePrivateFile(file: string, create: () => string): string {
  if (!exists(file)) writePrivateFile(file, create());
  return readFileSync(file, 'utf8');
}
