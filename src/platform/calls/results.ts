import type { CallToolResult } from '@modelcontextprotocol/client';
import { Refusal } from '../contract/errors.ts';
import type { Steps } from '../system/slices.ts';
import { maskBlocks } from '../vault/file-check/blocks.ts';
import { maskDeepInSteps } from '../vault/masked-text.ts';
import type { Masking } from '../vault/types.ts';
import { type AgentTool, dataResult, isDataResult } from './agent-tool.ts';

/** A tool's result as the agent may read it. One that cannot be checked is withheld. */
export function* maskResult(
  result: CallToolResult,
  tool: AgentTool,
  masking: Masking | undefined,
): Steps<CallToolResult> {
  if (!masking) return result;
  try {
    if (isDataResult(result)) {
      // Its text is written anew, so that it stays JSON and the data is searched only once.
      const data = tool.exact
        ? maskBut(tool.exact, result.structuredContent, masking)
        : masking.maskDeep(result.structuredContent);
      return data === result.structuredContent ? result : dataResult(data as object);
    }
    const { content, ...rest } = result;
    // The bytes of a picture that Sharelet made hold no text, and a chance match would cost the picture.
    const isOwnPicture = ({ type }: { type: string }): boolean => type === 'image' && tool.id === undefined;
    const blocks = yield* maskBlocks(content, masking, isOwnPicture);
    return { content: blocks, ...(yield* maskDeepInSteps(rest, masking)) };
  } catch {
    throw new Refusal('too_large', 'The result is nested too deeply to be checked for credentials.');
  }
}

function maskBut(exact: readonly string[], value: unknown, masking: Masking): unknown {
  if (typeof value !== 'object' || value === null) return masking.maskDeep(value);
  if (Array.isArray(value)) return value.map((item) => maskBut(exact, item, masking));
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) =>
      exact.includes(key) && typeof part === 'string'
        ? [key, part]
        : [masking.mask(key), maskBut(exact, part, masking)],
    ),
  );
}
