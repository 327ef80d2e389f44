import { inSlices } from '../../platform/system/slices.ts';
import { maskBlocks, withoutSecretFiles } from '../../platform/vault/file-check/blocks.ts';
import { FileCheck } from '../../platform/vault/file-check/check.ts';
import { maskDeepInSteps } from '../../platform/vault/masked-text.ts';
import type { Masking } from '../../platform/vault/types.ts';
import type { Call, CallOutcome } from './toolbox.ts';

/** Masks all that a server says to a caller. A result that cannot be checked is withheld. */
export async function maskedCall(
  masking: Masking,
  call: Call,
  send: (call: Call) => Promise<CallOutcome>,
): Promise<CallOutcome> {
  const outcome = await send({
    ...call,
    onProgress: (progress) => call.onProgress(masking.maskDeep(progress)),
    ask: (question) => call.ask(masking.maskDeep(question)),
  });
  if (outcome.kind !== 'answered') return { ...outcome, detail: masking.mask(outcome.detail) };
  try {
    const { content, ...rest } = outcome.result;
    const result = {
      content: await inSlices(maskBlocks(content, masking)),
      ...(await inSlices(maskDeepInSteps(rest, masking))),
    };
    // A guest can steer a tool into packing its credentials in a file.
    return { ...outcome, result: call.guest ? await withoutSecretFiles(result, new FileCheck([masking])) : result };
  } catch {
    return { kind: 'failed', cause: 'error', detail: 'The result is nested too deeply to be checked for credentials.' };
  }
}
