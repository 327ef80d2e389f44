import { once } from 'node:events';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { startService } from '../../../../test/support/service.ts';
import { extensionOrigin } from '../contract/tabs.ts';
import { closeCodes, socketPath } from '../contract/wire.ts';
import { connectTabsAgent, startBrowser } from './extension.ts';

const [service, browser] = await Promise.all([startService(), startBrowser()]);
const agent = await connectTabsAgent(service);
const socketAddress = service.origins.console.replace('http', 'ws') + socketPath;

test('there are no tab tools until a browser is paired', async () => {
  expect(await agent.toolNames()).toEqual([]);
});

test('a code pairs once, however it is typed', async () => {
  const { address, code } = await service.owner('POST', '/tabs/pairings');
  const pair = (changes) => browser.changePairing({ type: 'pair', address, code, name: 'Work', ...changes });
  expect(await pair({ code: 'AAAAA-AAAAA-AAAAA-AAAAA' })).toBe('rejected');
  expect(await pair({ address: 'http://shop.test:9271' })).toBe('bad-address');
  expect(await pair({ code: ` ${code.toLowerCase().replaceAll('-', ' ')}\n` })).toBe('connected');
  expect(await pair()).toBe('rejected');
  expect((await agent.call('list_connected_browsers')).browsers).toMatchObject([{ name: 'Work', inUse: true }]);
});

test('a web page cannot connect', async () => {
  const [error] = await once(new WebSocket(socketAddress, { origin: 'http://shop.test' }), 'error');
  expect(error.message).toContain('403');
});

test('a browser’s id is useless without its key', async () => {
  const [{ id }] = (await service.owner('GET', '/tabs')).browsers;
  const socket = new WebSocket(socketAddress, { origin: extensionOrigin });
  await once(socket, 'open');
  socket.send(JSON.stringify({ browserId: id, nonce: 'n' }));
  const { proof } = JSON.parse((await once(socket, 'message'))[0]);
  socket.send(JSON.stringify({ proof, name: 'Other', platform: 'linux' }));
  expect((await once(socket, 'close'))[0]).toBe(closeCodes.rejected);
  expect((await agent.call('list_connected_browsers')).browsers).toHaveLength(1);
});
