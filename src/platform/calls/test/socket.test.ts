import { once } from 'node:events';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { connectAgent, enrolAgent } from '../../../../test/support/agent.ts';
import { realServer, startService } from '../../../../test/support/service.ts';
import { codeOf } from '../../../../test/support/tally.ts';
import { agentSocketPath } from '../../agents/contract/agents.ts';
import { limits } from '../../contract/limits.ts';

const service = await startService();
await service.connect('everything', ...realServer('everything'));
await service.cli('pass', 'add', 'everything');
const agent = await connectAgent(service);

test("a passed-through tool's progress reaches the client", async () => {
  const reports = [];
  const call = { name: 'everything__trigger-long-running-operation', arguments: { duration: 0.6, steps: 3 } };
  await agent.client.callTool(call, { onprogress: (report) => reports.push(report) });
  expect(reports[0]).toEqual({ progress: 1, total: 3 });
});

test('an oversized call is refused alone', async () => {
  expect(await codeOf(agent.call('everything__echo', { message: 'x'.repeat(limits.bodyBytes) }))).toBe('too_large');
  expect(await agent.call('everything__echo', { message: 'after' })).toBe('Echo: after');
});

test("the socket opens only for an agent's key, on this computer, and never for a page", async () => {
  const { key } = await enrolAgent(service);
  async function opens(headers, origin = service.origins.console) {
    const socket = new WebSocket(origin + agentSocketPath, { headers: { authorization: `Bearer ${key}`, ...headers } });
    const isOpen = Boolean(
      await once(socket, 'open').catch(({ message }) => void expect(message).toMatch(/response: 40[34]$/)),
    );
    if (isOpen) socket.terminate();
    return isOpen;
  }
  expect(await opens({})).toBe(true);
  expect(await opens({ authorization: `Bearer ${service.ownerKey}` })).toBe(false);
  expect(await opens({ origin: service.origins.console })).toBe(false);
  expect(await opens({ host: 'rebound.test' })).toBe(false);
  expect(await opens({ 'x-forwarded-for': '127.0.0.1' })).toBe(false);
  expect(await opens({}, service.origins.guest)).toBe(false);
});
