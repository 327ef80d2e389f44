import { readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { Refusal } from '../contract/errors.ts';
import { exists } from './exists.ts';

/** Replaces a file atomically, with one that only its owner can read. */
export function writePrivateFile(file: string, text: string): void {
  writeFileAtomic.sync(file, text, { mode: 0o600 });
}

export function readOrCreatePrivateFile(file: string, create: () => string): string {
  if (!exists(file)) writePrivateFile(file, create());
  const text = readFileSync(file, 'utf8');
  if (text.trim() === '') throw new Refusal('service_unavailable', `${file} is empty. Put it back from a backup.`);
  return text;
}
