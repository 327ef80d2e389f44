import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import { Server } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { renewRequestMaps, requestMaps } from './request-maps.ts';

test("a request that is open while the SDK's maps are renewed gets its progress and its result", async () => {
  const server = new Server({ name: 'server', version: '1' }, { capabilities: { tools: {} } });
  const client = new Client({ name: 'client', version: '1' });
  const entries = () => requestMaps.map((name) => client[name].size);
  server.setRequestHandler('tools/call', async (_request, { mcpReq }) => {
    const before = requestMaps.map((name) => client[name]);
    renewRequestMaps(client, 0);
    expect(requestMaps.filter((name) => before.includes(client[name]))).toEqual([]);
    expect(entries()).toEqual([1, 1, 1]);
    const params = { progressToken: mcpReq._meta.progressToken, progress: 5 };
    await mcpReq.notify({ method: 'notifications/progress', params });
    return { content: [{ type: 'text', text: 'done' }] };
  });
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(theirs), client.connect(ours)]);

  const heard = [];
  const result = await client.callTool({ name: 'any' }, { onprogress: ({ progress }) => heard.push(progress) });
  expect([heard, result.content[0].text]).toEqual([[5], 'done']);
  expect(entries()).toEqual([0, 0, 0]);
  await client.close();
});
