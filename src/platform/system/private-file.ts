import { readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { Refusal } from '../contract/errors.ts';
import { exists } from './exists.ts';
import { inSlices } from './slices.ts';
import { stringifyInSteps } from './stringify-in-steps.ts';

/** Replaces a file atomically, with one that only its owner can read. */
export function writePrivateFile(file: string, text: string): void {
  writeFileAtomic.sync(file, text, { mode: 0o600 });
}

/** `writePrivateFile` for JSON that may be large. Nothing else may change the value or write the file meanwhile. */
export async function writePrivateJson(file: string, value: unknown): Promise<void> {
  const { parts } = await inSlices(stringifyInSteps(value));
  await writeFileAtomic(file, parts.join(''), { mode: 0o600 });
}

export function readOrCreatePrivateFile(file: string, create: () => string): string {
  if (!exists(file)) writePrivateFile(file, create());
  const text = readFileSync(file, 'utf8');
  if (text.trim() === '') throw new Refusal('service_unavailable', `${file} is empty. Put it back from a backup.`);
  return text;
}
