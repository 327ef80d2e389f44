import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { apiClient } from '../../src/platform/contract/api-client.ts';
import { dataOf } from './results.ts';
import { atFileEnd, cliPath, offlineEnv } from './service.ts';

/** The official MCP client, connected to `sharelet mcp`. */
export async function connectAgent({ dataDir }, { name = 'test-agent', args = [], env = {}, clientOptions = {} } = {}) {
  const client = new Client({ name, version: '1' }, clientOptions);
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [cliPath, 'mcp', '--data-dir', dataDir, ...args],
      env: offlineEnv(env),
    }),
  );
  atFileEnd(() => client.close());
  return {
    client,
    toolNames: async () => (await client.listTools()).tools.map((tool) => tool.name),
    call: async (tool, input = {}) => dataOf(await client.callTool({ name: tool, arguments: input })),
  };
}

/** An agent's key, got the way that `sharelet mcp` gets it, and the door's API under that key. */
export async function enrolAgent({ paths, origins }, name = 'test-agent') {
  const door = `${origins.console}/agent`;
  const { key } = await apiClient(door, JSON.parse(readFileSync(paths.agentRecord, 'utf8')).key)('POST', '/enrol', {
    name,
  });
  return { key, api: apiClient(door, key) };
}

/** The oldest request that waits for the owner, once there is one. */
export async function nextRequest({ owner }) {
  for (let since = -1; ; ) {
    since = (await owner('GET', `/changes?since=${since}`)).version;
    const oldest = (await owner('GET', '/approvals')).at(-1);
    if (oldest) return oldest;
  }
}

export function approve({ owner }, { id, digest }, narrow) {
  return owner('POST', `/approvals/${id}/approve`, { digest, narrow });
}
