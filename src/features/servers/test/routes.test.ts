// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config files' own syntax
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { mockServer, mockTool } from '../../../../test/support/mock-server.ts';
import { tempFolder } from '../../../../test/support/service.ts';
import { concealCredentials } from '../../../platform/passkeys/conceal.ts';
import { configs, servers } from '../contract/routes.ts';
import { configOf, connect, entryOf, pick, reconnect, settled, toolsOf } from './helpers.ts';

const service = await startInProcess();

test('risk follows annotations, and management tools cannot be shared', async () => {
  const annotated = (name, annotations) => mockTool(name, { annotations });
  const both = { readOnlyHint: true, destructiveHint: true };
  await connect(
    service,
    'risks',
    mockServer(['read', annotated('plain'), annotated('drop', both), 'mcp__a__sharelet_share']),
  );
  expect((await toolsOf(service, 'risks')).map(({ risk, obstacle }) => [risk, obstacle])).toEqual([
    ['read-only', undefined],
    ['confirm', undefined],
    ['destructive', 'destructive'],
    ['read-only', 'management'],
  ]);
  await expect(service.owner('POST', '/links', { toolId: 'risks/drop' })).rejects.toMatchObject({
    code: 'not_shareable',
  });
});

test('a change made through a file that the config refers to needs approval too', async () => {
  const file = join(tempFolder(), 'config.yaml');
  const dotenv = join(dirname(file), '.env');
  configOf({ mcp_servers: { indirect: entryOf(mockServer(), { more: ['${MODE}'], env: { KEY: '${SHOP}' } }) } }, file);
  writeFileSync(dotenv, 'MODE=read\nSHOP=one');
  await pick(service, file, 'indirect');
  writeFileSync(dotenv, 'MODE=read\nSHOP=two');
  expect((await reconnect(service, 'indirect')).state).toBe('ready');
  writeFileSync(dotenv, 'MODE=write\nSHOP=two');
  expect((await reconnect(service, 'indirect')).change.after).toContain('"MODE": "write"');
});

test('a command line is split, and a launch that is malformed is refused with its reason', async () => {
  const mock = mockServer();
  const commandLine = `MODE=quiet ${mock.command.map((word) => `'${word}'`).join(' ')}`;
  await service.api(servers.connect, { body: { name: 'typed', commandLine, env: { SHOP: 'north' } } });
  expect(await settled(service, 'typed')).toMatchObject({ state: 'ready', source: 'command', tools: 1 });
  expect(mock.environment()).toMatchObject({ MODE: 'quiet', SHOP: 'north' });
  for (const [launch, reason] of [
    [{}, 'Give the command'],
    [{ commandLine: 'MODE=quiet' }, 'Give the command'],
    [{ commandLine: 'shop | tee' }, 'No shell runs the command'],
    [{ url: 'localhost/mcp' }, 'whole URL'],
    [{ name: 'text', command: 'shop' }, 'bundled pack'],
  ]) {
    await expect(service.api(servers.connect, { body: { name: 'wrong', ...launch } })).rejects.toThrow(reason);
  }
  expect((await service.api(servers.list)).map(({ name }) => name)).not.toContain('wrong');
});

test('a server has a log and allowances, needs no sign-in over stdio, and can be removed', async () => {
  const params = { name: 'shop' };
  const folder = tempFolder();
  await connect(service, 'shop', mockServer(['echo'], { banner: 'shop 1.2' }));
  expect(await service.api(servers.log, { params })).toContainEqual(expect.objectContaining({ text: 'shop 1.2' }));
  const { allowances } = await service.api(servers.allow, {
    params,
    body: { add: { read: [folder] }, network: 'none' },
  });
  expect(allowances).toMatchObject({ read: [folder], network: 'none' });
  await expect(service.api(servers.signIn, { params })).rejects.toThrow('needs no sign-in');
  expect((await service.api(servers.signOut, { params })).signedIn).toBeUndefined();
  expect(await service.api(servers.remove, { params })).toEqual({ removed: 'shop' });
  await expect(service.api(servers.get, { params })).rejects.toMatchObject({ code: 'not_found' });
});

test('a sign-in that nobody began is refused', async () => {
  const reply = await service.request(`${service.origins.console}/oauth/callback?state=unknown&code=1`);
  expect([reply.status, await reply.text()]).toEqual([400, expect.stringContaining('unknown or already used')]);
});

test("a project's config file is found, and doctor names a missing value until it is given", async () => {
  const [project, mock] = [tempFolder(), mockServer()];
  vi.stubEnv('HOME', tempFolder());
  const file = configOf(
    { mcpServers: { lacking: entryOf(mock, { env: { SHOP: '${SHOP_UNSET}' } }) } },
    join(project, '.mcp.json'),
  );
  expect(await service.api(configs.find, { query: { project } })).toContainEqual(expect.objectContaining({ file }));
  expect((await pick(service, file, 'lacking')).state).toBe('needs_input');
  const findings = async () =>
    (await service.owner('GET', '/findings')).filter(({ problem }) => /^lacking/.test(problem));
  expect(await findings()).toEqual([
    {
      problem: 'lacking: The environment variable SHOP_UNSET is not set.',
      remedy: 'Give it in the console, or with "sharelet servers set lacking SHOP_UNSET".',
    },
  ]);
  await service.api(servers.supply, { params: { name: 'lacking' }, body: { values: { SHOP_UNSET: 'north' } } });
  expect((await settled(service, 'lacking')).state).toBe('ready');
  expect([mock.environment().SHOP, await findings()]).toEqual(['north', []]);
});

test('the contract names every part of a launch that can hold a credential', () => {
  const sent = {
    command: 'API_KEY=hunter-1 shop',
    args: ['--token', 'hunter-2', '--port', '80'],
    commandLine: 'SHOP_KEY=hunter-3 shop --password hunter-4',
    env: { API_KEY: 'hunter-5', OTHER_KEY: '{{secret:SHOP}}', MODE: 'quiet' },
    url: 'https://shop.invalid/mcp?api_key=hunter-6',
    headers: { 'X-Plain': 'hunter-7' },
    oauth: { clientSecret: 'hunter-8' },
  };
  expect(Object.keys(servers.connect.secrets)).toEqual(Object.keys(sent));
  const shown = JSON.stringify(concealCredentials(sent, servers.connect.secrets));
  expect(shown).not.toContain('hunter');
  for (const plain of ['"80"', '{{secret:SHOP}}', 'quiet', 'shop.invalid/mcp', 'X-Plain'])
    expect(shown).toContain(plain);
});
