import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { markNumbers, parseExact } from '../../../platform/contract/exact-numbers.ts';
import { parseInSteps } from '../../../platform/system/parse-in-steps.ts';
import { atOnce, type Steps } from '../../../platform/system/slices.ts';

type Reply = { result?: { structuredContent?: unknown } } | null;

/**
 * Parses a server's message, or a batch of them, keeping every digit of a result's structured content. Elsewhere, as in
 * a tool's schema, a number must stay a number.
 */
export function* parseExactResult(json: string): Steps<JSONRPCMessage> {
  const mayHaveContent = json.includes('"structuredContent"');
  let hasLongNumber = false;
  function parse(piece: string): unknown {
    hasLongNumber ||= mayHaveContent && markNumbers(piece) !== piece;
    return JSON.parse(piece);
  }
  const parsed = (yield* parseInSteps(json, { parse })) as JSONRPCMessage;
  if (!hasLongNumber) return parsed;
  const exact = [yield* parseInSteps(json, { parse: parseExact })].flat() as Reply[];
  for (const [index, message] of ([parsed].flat() as Reply[]).entries()) {
    const content = exact[index]?.result?.structuredContent;
    if (message?.result && content !== undefined) message.result.structuredContent = content;
  }
  return parsed;
}

/** The same for a message that the SDK will parse itself. */
export function withExactResult(json: string): string {
  if (!json.includes('"structuredContent"') || markNumbers(json) === json) return json;
  try {
    return JSON.stringify(atOnce(parseExactResult(json)));
  } catch {
    // The SDK reads the same text, and reports what is wrong with it.
    return json;
  }
}
