import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/client';
import { limits } from '../../../platform/contract/limits.ts';

/** Our transports answer with these in a server's stead. They lie outside the codes that JSON-RPC reserves. */
export const faultCodes = { tooLarge: -41_301, streamEnded: -41_302 } as const;

const messages = {
  tooLarge: `The server's reply is larger than ${limits.resultBytes / 1024 / 1024} MiB.`,
  streamEnded: 'The connection ended before the server replied.',
};

/** Fails one request and leaves the connection to the others. */
export function faultReply(id: RequestId, fault: keyof typeof faultCodes): JSONRPCMessage {
  return { jsonrpc: '2.0', id, error: { code: faultCodes[fault], message: messages[fault] } };
}
