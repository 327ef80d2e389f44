// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config files' own syntax
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { httpServer } from '../../../../test/support/http-servers.ts';
import { mockServer, returnedBy } from '../../../../test/support/mock-server.ts';
import { runCli, startService } from '../../../../test/support/service.ts';
import { configOf, entryOf, filesHolding, guestFor, pick, reconnect, settled } from './helpers.ts';

let service = await startService({ env: { SET_TOKEN: 'from-the-service' } });

test('listing starts nothing, picking starts only the picked, and no credential is copied', async () => {
  const [wanted, other] = [mockServer(['launch']), mockServer()];
  const entry = entryOf(wanted, { env: { API_KEY: 'in-the-file' }, more: ['--token', 'also-in-it'] });
  const file = configOf({
    mcpServers: { wanted: entry, other: entryOf(other), off: entryOf(other, { disabled: true }) },
  });
  const text = readFileSync(file, 'utf8');
  const listed = await service.cli('connect', file);
  expect(listed.json.map(({ name, enabled }) => [name, enabled])).toEqual([
    ['wanted', true],
    ['other', true],
    ['off', false],
  ]);
  expect(listed.stdout).not.toMatch(/in-the-file|also-in-it/);
  expect(wanted.pids()).toEqual([]);
  expect((await service.cli('connect', file, 'wanted')).json).toMatchObject([{ name: 'wanted', state: 'ready' }]);
  expect(other.pids()).toEqual([]);
  expect([...filesHolding(service, 'in-the-file'), ...filesHolding(service, 'also-in-it')]).toEqual([]);
  expect(wanted.environment().API_KEY).toBe('in-the-file');
  expect(readFileSync(file, 'utf8')).toBe(text);
  await expect(pick(service, file, 'off')).rejects.toThrow('turned off');
  await expect(pick(service, file, 'typo')).rejects.toThrow('It has: wanted, other, off');
});

test('a changed launch does not start until the owner approves exactly that', async () => {
  const mock = mockServer(['launch']);
  const write = (settings, file) => configOf({ mcpServers: { edited: entryOf(mock, settings) } }, file);
  const file = write({ env: { API_KEY: 'one' } });
  await pick(service, file, 'edited');
  write({ env: { API_KEY: 'two' } }, file);
  expect((await reconnect(service, 'edited')).state).toBe('ready');

  write({ env: { API_KEY: 'two', NODE_OPTIONS: '--no-warnings' } }, file);
  service = await service.restart();
  const { change } = await settled(service, 'edited');
  expect(change.after).toContain('"NODE_OPTIONS": "--no-warnings"');
  write({ more: ['--write'] }, file);
  await expect(service.owner('POST', '/servers/edited/approve', change)).rejects.toThrow('changed again');
  await settled(service, 'edited');
  const { stderr } = await service.cli('servers', 'approve', 'edited');
  expect(stderr).toMatch(/^\+ +"--write"/m);
  expect(mock.pids()).toHaveLength(2);
  const approved = await service.cli('servers', 'approve', 'edited', /--fingerprint=\S+/.exec(stderr)[0]);
  expect(approved.json).toMatchObject([{ state: 'ready', heldTools: 0 }]);
});

test('a missing input is asked for, and its value reaches no log and no guest', async () => {
  const mock = mockServer(['launch', 'print']);
  const inputs = [{ id: 'shop-key', type: 'promptString', password: true, description: 'Your shop key' }];
  const file = configOf({ inputs, servers: { shop: entryOf(mock, { env: { SHOP: '${input:shop-key}' } }) } });
  const { code, json, stderr } = await service.cli('connect', file, 'shop');
  expect([code, json[0].missing]).toEqual([1, [{ kind: 'input', name: 'shop-key', description: 'Your shop key' }]]);
  expect(stderr).toContain('sharelet servers set shop shop-key');
  expect(mock.pids()).toEqual([]);
  await service.owner('POST', '/servers/shop/values', { values: { 'shop-key': 'open-sesame' } });
  await settled(service, 'shop');
  expect(returnedBy(await (await guestFor(service, 'shop/launch')).run({})).env.SHOP).toBe('•••');
  expect(mock.environment().SHOP).toBe('open-sesame');
  await (await guestFor(service, 'shop/print')).run({ line: 'key open-sesame' });
  expect(await service.owner('GET', '/servers/shop/log')).toContainEqual(expect.objectContaining({ text: 'key •••' }));
  expect(filesHolding(service, 'open-sesame')).toEqual([]);
});

test("a header's variable is filled in, and without it no request is sent", async () => {
  const [set, unset] = [await httpServer(), await httpServer()];
  const entry = ({ url }, name) => ({ url, headers: { Authorization: `Bearer \${env:${name}}` } });
  const file = configOf({ mcpServers: { set: entry(set, 'SET_TOKEN'), unset: entry(unset, 'SHOP_TOKEN') } });
  const { json, stderr } = await service.cli('connect', file, 'set', 'unset');
  expect(json.map(({ state }) => state)).toEqual(['ready', 'needs_input']);
  expect(stderr).toContain('SHOP_TOKEN is not set');
  expect([set.requests[0].authorization, unset.requests]).toEqual(['Bearer from-the-service', []]);

  await runCli(['--data-dir', service.dataDir, 'connect', file, 'unset'], { env: { SHOP_TOKEN: 'from-the-shell' } });
  expect(unset.requests[0].authorization).toBe('Bearer from-the-shell');
  expect(filesHolding(service, 'from-the-shell')).toEqual([]);
});
