import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, test } from 'vitest';
import { connectAgent } from '../../../../test/support/agent.ts';
import { hasFeatures } from '../../../../test/support/features.ts';
import { guestOf, startService } from '../../../../test/support/service.ts';
import { codeOf, connectTally, filesHolding } from '../../../../test/support/tally.ts';

test('a large input and its result outlast a kill whole, and closing the link leaves none of it', async () => {
  let service = await startService();
  await connectTally(service);
  const link = await service.share('tally/echo', { runsLimit: 1 });
  const guest = guestOf(link.localUrl);
  const [requestId, text] = [randomUUID(), 'marker é😀 "\\\n'.repeat(150_000)];
  const run = await guest.finish(await guest.start({ text, count: 1 }, requestId));
  expect(run.result.content[0].text === text.toUpperCase()).toBe(true);

  service = await service.restart('SIGKILL');
  expect(JSON.stringify(await guest.start({ count: 1, text }, requestId)) === JSON.stringify(run)).toBe(true);
  expect(await codeOf(guest.start({ text: `${text}.`, count: 1 }, requestId))).toBe('request_conflict');
  expect(await codeOf(guest.start({ text }))).toBe('exhausted');
  expect(filesHolding(service.dataDir, 'MARKER')).not.toEqual([]);
  await service.owner('POST', `/links/${link.id}/close`);
  expect(filesHolding(service.dataDir, 'MARKER')).toEqual([]);
});

test('large structured data arrives whole at the MCP endpoint and, masked, at an agent', async () => {
  const service = await startService();
  const rows = Array.from({ length: 20_000 }, (_, id) => ({ id, name: id === 777 ? 'k9Xw2LmQ7vRt4ZpA' : `é ${id}` }));
  await service.connect('mirror', process.execPath, join(import.meta.dirname, 'mirror-server.mjs'));
  const { base, token } = guestOf((await service.share('mirror/mirror', { localOnly: true })).url);
  const guest = new Client({ name: 'guest', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await guest.connect(new StreamableHTTPClientTransport(new URL(`${base}/mcp`), { requestInit }));
  const mirrored = async (client, name) =>
    JSON.stringify((await client.callTool({ name, arguments: { rows } })).structuredContent);
  expect((await mirrored(guest, 'run')) === JSON.stringify({ rows })).toBe(true);
  await guest.close();

  await service.owner('POST', '/passed-servers/add', { name: 'mirror' });
  if (hasFeatures('secrets')) await service.owner('PUT', '/secrets/KEY', { value: rows[777].name });
  const masked = hasFeatures('secrets') ? rows.with(777, { id: 777, name: '«secret:KEY»' }) : rows;
  const { client } = await connectAgent(service);
  expect((await mirrored(client, 'mirror__mirror')) === JSON.stringify({ rows: masked })).toBe(true);
});
