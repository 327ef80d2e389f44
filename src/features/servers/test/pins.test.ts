import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { mockServer, mockTool } from '../../../../test/support/mock-server.ts';
import { connect, heldOf, settled, toolsOf } from './helpers.ts';

let service = await startInProcess();

const accept = (tools) => service.owner('POST', '/held-tools/accept', { tools });

test('an announced change holds changed and new tools until they are accepted', async () => {
  const mock = mockServer(['same', mockTool('changing', { annotations: {} }), 'leaving']);
  await connect(service, 'live', mock);
  mock.set(['same', 'changing', 'new']);
  mock.announce();
  await expect.poll(() => heldOf(service, 'live')).toHaveLength(2);
  expect((await toolsOf(service, 'live')).map(({ name, shareable }) => [name, shareable])).toEqual([
    ['same', true],
    ['changing', false],
    ['new', false],
  ]);
  const [changing, added] = await heldOf(service, 'live');
  expect([changing.before, changing.after].map((text) => text.includes('readOnlyHint'))).toEqual([false, true]);
  expect(added.before).toBeUndefined();
  await accept([added]);
  expect(await heldOf(service, 'live')).toEqual([changing]);
});

test('an acceptance fits only the definitions that were shown', async () => {
  const mock = mockServer(['a', 'b']);
  await connect(service, 'shifty', mock);
  const version = (text) => {
    mock.set([mockTool('a', { description: 'new' }), mockTool('b', { description: text })]);
    mock.announce();
    return expect.poll(async () => (await heldOf(service, 'shifty'))[1]?.after).toContain(text);
  };
  await version('harmless');
  const shown = await heldOf(service, 'shifty');
  await version('harmful');
  await expect(accept(shown)).rejects.toMatchObject({ code: 'tool_changed' });
  expect(await heldOf(service, 'shifty')).toHaveLength(2);
});

test('pins outlive their server, and cover how it is launched', async () => {
  const mock = mockServer();
  await connect(service, 'again', mock, { env: { API_KEY: 'old-key' } });
  await service.owner('DELETE', '/servers/again');
  expect((await connect(service, 'again', mock, { env: { API_KEY: 'new-key' } })).heldTools).toBe(0);
  await service.owner('DELETE', '/servers/again');
  expect((await connect(service, 'again', { command: [...mock.command, '--write'] })).heldTools).toBe(1);
  expect((await heldOf(service, 'again'))[0].after).toContain('--write');
});

test('pins survive a restart, and unreadable ones hold their tools', async () => {
  await connect(service, 'kept', mockServer());
  await connect(service, 'damaged', mockServer());
  await service.stop();
  const database = new Database(service.paths.database);
  database.exec("UPDATE pins SET definition = '{' WHERE source = 'damaged'").close();
  service = await service.restart();
  expect(await settled(service, 'kept')).toMatchObject({ state: 'ready', heldTools: 0 });
  expect(await settled(service, 'damaged')).toMatchObject({ state: 'ready', heldTools: 1 });
});
