import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { atFileEnd, root } from '../support/service.ts';

/** An MCP client of a built server, such as `packs/text`. */
export async function connectTo(
  program,
  { env = {}, args = [], options = {}, node = process.execPath, from = root } = {},
) {
  const client = new Client({ name: 'test', version: '1' }, options);
  const transport = new StdioClientTransport({
    command: node,
    args: [join(from, 'dist', `${program}.js`), ...args],
    env,
  });
  await client.connect(transport);
  atFileEnd(() => client.close());
  return {
    client,
    pid: transport.pid,
    call: (name, input, callOptions) => client.callTool({ name, arguments: input }, callOptions),
  };
}

export const reasonOf = (result) => result._meta?.['sharelet/refusal']?.reason;
