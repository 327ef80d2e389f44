import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { markNumbers } from '../../../platform/contract/exact-numbers.ts';

/**
 * Parses a server's message, or a batch of them, keeping every digit of a result's structured content. Elsewhere, as in
 * a tool's schema, a number must stay a number.
 */
export function parseExactResult(json: string): JSONRPCMessage {
  const parsed = JSON.parse(json);
  const messages = [parsed].flat();
  if (messages.every((message) => message?.result?.structuredContent === undefined)) return parsed;
  const marked = markNumbers(json);
  if (marked === json) return parsed;
  for (const [index, exact] of [JSON.parse(marked)].flat().entries()) {
    const content = exact?.result?.structuredContent;
    if (content !== undefined) messages[index].result.structuredContent = content;
  }
  return parsed;
}

/** The same for a message that the SDK will parse itself. */
export function withExactResult(json: string): string {
  if (!json.includes('"structuredContent"') || markNumbers(json) === json) return json;
  try {
    return JSON.stringify(parseExactResult(json));
  } catch {
    // The SDK reads the same text, and reports what is wrong with it.
    return json;
  }
}
