import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { duplexPair } from 'node:stream';
import { afterEach, expect, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { passSeconds, startInProcess } from '../../../../test/support/in-process.ts';
import { tempFolder } from '../../../../test/support/service.ts';
import { Peer } from '../../../platform/contract/peer.ts';
import { defaultRules, withSteps } from '../contract/rules.ts';
import { stepsOf } from '../contract/steps.ts';
import { extensionOrigin, plainCode, tabLimits } from '../contract/tabs.ts';
import { closeCodes, proofOf, socketPath } from '../contract/wire.ts';
import { createTools } from '../tools/index.ts';

vi.mock('../tools/index.ts', { spy: true });
afterEach(() => {
  createTools.mockClear();
  vi.unstubAllEnvs();
});

const isLoaded = ({ assembly }) => assembly.features.toolGroups().some(({ group }) => group === 'tabs');
const toolNames = async (agent) => (await agent.api('GET', '/tools?only=tabs')).tools.map(({ name }) => name);

/** Opens the extension's socket through memory, and says hello. */
async function knock({ assembly, origins }, browserId) {
  const [ours, theirs] = duplexPair();
  assembly.doors.console.server.emit('connection', theirs);
  const address = origins.console.replace('http', 'ws') + socketPath;
  const socket = new WebSocket(address, { origin: extensionOrigin, createConnection: () => ours });
  await once(socket, 'open');
  socket.send(JSON.stringify({ browserId, nonce: 'ours' }));
  return socket;
}

/** Stands in for the extension. It applies every change of rules at once. */
async function connect(service, { browserId, secret, name = 'Work' }) {
  const socket = await knock(service, browserId);
  const { nonce } = JSON.parse((await once(socket, 'message'))[0]);
  const browser = { socket, rules: defaultRules, ownHosts: [] };
  const peer = new Peer((text) => socket.send(text), {
    ownHosts: ({ hosts }) => void Object.assign(browser, { ownHosts: hosts }),
    async changeRules(change) {
      browser.rules = withSteps(browser.rules, stepsOf(change), Date.now());
      await peer.request('rules', { rules: browser.rules });
    },
  });
  socket.send(JSON.stringify({ proof: await proofOf('browser', secret, ['ours', nonce]), name, platform: 'linux' }));
  return new Promise((resolve) =>
    socket.once('message', (welcome) => {
      socket.on('message', (data) => peer.receive(String(data)));
      resolve(Object.assign(browser, JSON.parse(welcome)));
    }),
  );
}

async function pair(service, name) {
  const { code } = await service.owner('POST', '/tabs/pairings');
  return connect(service, { secret: plainCode(code), name });
}

test('with no browser paired, an agent that lists its tools loads nothing of tabs', async () => {
  const service = await startInProcess();
  expect(await toolNames(await service.agent())).toEqual([]);
  expect(isLoaded(service)).toBe(false);
});

test('hosts and upload folders that are stored before any pairing load no tools, and reach the first browser', async () => {
  const first = await startInProcess();
  const folder = realpathSync(tempFolder());
  await (await first.agent('Hermes')).api('POST', '/tabs/own-hosts', { hosts: 'localhost:9119,agent.test' });
  await first.owner('POST', '/tabs/upload-folders', { folder });
  await expect(knock(first)).rejects.toThrow('403');
  expect(createTools).not.toHaveBeenCalled();

  const second = await first.restart();
  expect(isLoaded(second)).toBe(false);
  const browser = await pair(second);
  await expect.poll(() => browser.ownHosts).toEqual(expect.arrayContaining(['localhost:9271', 'agent.test']));
  expect((await second.owner('GET', '/tabs')).uploadFolders).toEqual([folder]);
  const query = new URLSearchParams({ folder });
  expect((await second.owner('DELETE', `/tabs/upload-folders?${query}`)).uploadFolders).toEqual([]);
  expect((await second.owner('DELETE', '/tabs/own-hosts?host=agent.test')).ownHosts).toEqual(['localhost:9119']);
  await expect.poll(() => browser.ownHosts).not.toContain('agent.test');
});

test('the hosts in the service’s own environment are stored as it starts', async () => {
  vi.stubEnv('HERMES_TABS_OWN_HOSTS', 'agent.test');
  const first = await startInProcess();
  vi.stubEnv('HERMES_TABS_OWN_HOSTS', '');
  const second = await first.restart();
  expect((await second.owner('GET', '/tabs/rules')).ownHosts).toEqual(['agent.test']);
  expect(createTools).not.toHaveBeenCalled();
});

test('a pairing that is under way offers no tool, and its code expires', async () => {
  const service = await startInProcess();
  await service.owner('POST', '/tabs/pairings');
  expect(await toolNames(await service.agent())).toEqual([]);
  passSeconds(tabLimits.pairingSeconds + 1);
  expect((await once(await knock(service), 'close'))[0]).toBe(closeCodes.rejected);
  expect(isLoaded(await service.restart())).toBe(false);
});

test('a paired browser keeps the feature loaded across restarts, until it is unpaired', async () => {
  const first = await startInProcess();
  const { browserId, key } = await pair(first);
  const second = await first.restart();
  expect(isLoaded(second)).toBe(true);
  const agent = await second.agent();
  expect(await toolNames(agent)).toContain('read_page');

  const { socket } = await connect(second, { browserId, secret: key });
  const closed = once(socket, 'close');
  expect((await second.owner('DELETE', `/tabs/browsers/${browserId}`)).browsers).toEqual([]);
  expect((await closed)[0]).toBe(closeCodes.rejected);
  expect(await toolNames(agent)).toEqual([]);
  expect(isLoaded(await second.restart())).toBe(false);
});

test('switching the feature off hides its tools, while browsers still connect and its guards stay', async () => {
  const first = await startInProcess();
  const { browserId, key } = await pair(first);
  await first.owner('POST', `/tabs/browsers/${browserId}/rules`, { guardsWebTools: true });
  await first.owner('POST', '/features-off/add', { name: 'tabs' });
  const second = await first.restart();
  const [{ feature }] = second.assembly.features.toolGroups().filter(({ group }) => group === 'tabs');
  expect(feature.guards.flatMap((guard) => guard.calls()?.tools ?? [])).toContain('web_extract');
  expect(await toolNames(await second.agent())).toEqual([]);
  await connect(second, { browserId, secret: key });
  expect((await second.owner('GET', '/tabs/rules')).browsers).toMatchObject([{ connected: true }]);
});

test('an agent’s choice of browser is its own, and the owner’s moves every agent', async () => {
  const service = await startInProcess();
  const [work, home] = [await pair(service, 'Work'), await pair(service, 'Home')];
  const agent = await service.agent();
  const chosenIn = ({ browsers }) => browsers.find(({ chosen }) => chosen).name;
  expect(chosenIn(await agent.api('POST', `/tabs/browsers/${home.browserId}/choose`))).toBe('Home');
  expect(chosenIn(await service.owner('GET', '/tabs'))).toBe('Work');
  await service.owner('POST', `/tabs/browsers/${work.browserId}/choose`);
  expect(chosenIn(await agent.api('GET', '/tabs/rules'))).toBe('Work');
});

test('a change of rules goes to the browser, unless it is malformed or the browser is away', async () => {
  const service = await startInProcess();
  const { browserId, socket } = await pair(service);
  const agent = await service.agent();
  const change = (body) => agent.api('POST', `/tabs/browsers/${browserId}/rules`, body);
  expect((await change({ block: ['Bank.test'] })).browsers[0].rules.blockedSites).toEqual(['bank.test']);
  await expect(change({ level: 'root' })).rejects.toMatchObject({ code: 'invalid_request' });
  socket.close();
  await expect.poll(async () => (await service.owner('GET', '/tabs/rules')).browsers[0].connected).toBe(false);
  await expect(change({ enabled: false })).rejects.toMatchObject({ code: 'tool_unavailable' });
});
