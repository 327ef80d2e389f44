import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Masking } from '../core/secrets.ts';
import type { Call, CallOutcome } from './toolbox.ts';

type Block = CallToolResult['content'][number];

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
    const result = masking.maskDeep(outcome.result);
    return result === outcome.result ? outcome : { ...outcome, result: withoutMarkedFiles(result, outcome.result) };
  } catch {
    return { kind: 'failed', cause: 'error', detail: 'The result is nested too deeply to be checked for credentials.' };
  }
}

/** With a marker in it, a file is no longer base64. */
function withoutMarkedFiles(masked: CallToolResult, original: CallToolResult): CallToolResult {
  const content = masked.content.map(
    (block, index): Block =>
      dataOf(block) === dataOf(original.content[index] as Block)
        ? block
        : { type: 'text', text: 'A file is left out, since it holds a secret.' },
  );
  return { ...masked, content };
}

function dataOf(block: Block): string | undefined {
  if (block.type === 'resource') return 'blob' in block.resource ? block.resource.blob : undefined;
  return 'data' in block ? block.data : undefined;
}
