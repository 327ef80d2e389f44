import type { Client } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { isJsonObject } from '../../../platform/contract/json.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { canonicalJson } from '../../../platform/system/keys.ts';
import { serverLimits } from '../contract/servers.ts';
import type { Definition } from '../definition.ts';

const MAX_PAGES = 1000;
const page = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

/**
 * Every page, straight from the server. The SDK's `listTools` may answer from a cache for a day,
 * drops the fields that it does not know, and rejects a whole list for one odd tool.
 */
export async function readTools(client: Client, timeout: number): Promise<Definition[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools = new Map<string, Definition>();
  const cursors = new Set<string>();
  let size = 0;
  for (let cursor: string | undefined; ; ) {
    const params = cursor === undefined ? {} : { cursor };
    const reply = await client.request({ method: 'tools/list', params }, page, { timeout });
    for (const tool of reply.tools.filter(isDefinition)) {
      const earlier = tools.get(tool.name);
      if (earlier && canonicalJson(earlier) !== canonicalJson(tool)) {
        throw new Error(`The server lists two different tools named "${tool.name}".`);
      }
      tools.set(tool.name, tool);
    }
    if (tools.size > serverLimits.tools) throw new Error(`The server lists more than ${serverLimits.tools} tools.`);
    if (reply.nextCursor == null || cursors.has(reply.nextCursor)) return [...tools.values()];
    cursor = reply.nextCursor;
    size += JSON.stringify(reply).length;
    if (cursors.add(cursor).size >= MAX_PAGES || size > 4 * limits.resultBytes) {
      throw new Error("The server's list of tools does not end.");
    }
  }
}

function isDefinition(tool: unknown): tool is Definition {
  return isJsonObject(tool) && typeof tool.name === 'string' && tool.name !== '';
}
