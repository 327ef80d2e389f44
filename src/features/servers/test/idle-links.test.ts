import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mockServer, mockTool } from '../../../../test/support/mock-server.ts';
import { guestOf, startService, tempFolder } from '../../../../test/support/service.ts';
import { configOf, connect, entryOf, expectState, pick } from './helpers.ts';

const share = (service, toolId) => service.share(toolId, { localOnly: true, ratePerMinute: 0 });
const runAt = ({ origins }, { url }) =>
  guestOf(`${origins.local}/s#${guestOf(url).token}`)
    .run({ message: 'a' })
    .then(
      ({ state }) => state,
      ({ code }) => code,
    );

test("an idle confined server's config file is read again before its first call", async () => {
  const mock = mockServer();
  const file = configOf({ mcpServers: { edited: entryOf(mock) } });
  let service = await startService();
  await pick(service, file, 'edited');
  const link = await share(service, 'edited/echo');
  expect(await runAt(service, link)).toBe('succeeded');
  service = await service.restart();
  await expectState(service, 'edited').toBe('idle');
  configOf({ mcpServers: { edited: entryOf(mock, { more: ['--write'] }) } }, file);
  expect(await runAt(service, link)).toBe('failed');
  await expectState(service, 'edited').toBe('needs_approval');
  expect(mock.calls()).toHaveLength(1);
});

test.each([
  ['changed', mockTool('echo', { description: 'Version two' })],
  ['renamed', mockTool('echo2')],
])('a link works again once a server whose tool was %s is rolled back', async (_how, later) => {
  const mock = mockServer();
  let service = await startService();
  await connect(service, 'rolled', mock);
  const link = await share(service, 'rolled/echo');
  await service.stop();
  mock.set([later]);
  service = await service.restart();
  expect(await runAt(service, link)).not.toBe('succeeded');
  await service.stop();
  mock.set(['echo']);
  service = await service.restart();
  await expect.poll(() => runAt(service, link)).toBe('succeeded');
});

test('a confined server whose script was missing at its first call recovers when that is back', async () => {
  const mock = mockServer();
  const [node, source, ...args] = mock.command;
  const script = join(tempFolder(), 'server.mjs');
  writeFileSync(script, readFileSync(source));
  let service = await startService();
  await connect(service, 'moved', { ...mock, command: [node, script, ...args] });
  const link = await share(service, 'moved/echo');
  await service.stop();
  renameSync(script, `${script}.away`);
  service = await service.restart();
  expect(await runAt(service, link)).not.toBe('succeeded');
  renameSync(`${script}.away`, script);
  await expect.poll(() => runAt(service, link)).toBe('succeeded');
});
