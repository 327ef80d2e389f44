import { createReadStream } from 'node:fs';
import type { ContentBlock } from '../../../platform/contract/tool-data.ts';
import { noticeOf } from '../../../platform/vault/file-check/blocks.ts';
import type { FileCheck } from '../../../platform/vault/file-check/check.ts';
import type { Output } from './downloads.ts';

/** Parts the files that a tool wrote into those that a guest may have, and a notice for each of the others. */
export async function withoutSecretOutputs(outputs: Output[], check: FileCheck): Promise<[Output[], ContentBlock[]]> {
  const [clean, notices]: [Output[], ContentBlock[]] = [[], []];
  for (const output of outputs) {
    const verdict = check.holdsSecret(output.name) ? 'secret' : await check.verdictOn(createReadStream(output.path));
    if (verdict === 'clean') clean.push(output);
    else notices.push(noticeOf(verdict));
  }
  return [clean, notices];
}
