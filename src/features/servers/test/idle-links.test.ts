import { homedir } from 'node:os';
import { expect, test } from 'vitest';
import { httpServer } from '../../../../test/support/http-servers.ts';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { mockServer } from '../../../../test/support/mock-server.ts';
import { guestOf, realServer, startService } from '../../../../test/support/service.ts';
import { connect, expectState, guestFor, idleClock, settled } from './helpers.ts';

const passIdleTime = idleClock();
const stateOf = async (service, name) => (await service.owner('GET', `/servers/${name}`)).state;

async function guestIn({ owner, send }, toolId) {
  const { tool } = await owner('POST', '/links/preview', { toolId });
  return guestOf((await owner('POST', '/links', { toolId, confirm: tool.fingerprint, localOnly: true })).url, send);
}

test('after a restart, links show what they reach or why they are held, and start nothing until a run', async () => {
  const [mock, wide] = [mockServer(), mockServer()];
  let service = await startService();
  await connect(service, 'shared', mock);
  await connect(service, 'wide', { command: [...wide.command, homedir()] }, { allow: { unconfined: true } });
  const [link, held] = [
    await service.share('shared/echo', { localOnly: true }),
    await service.share('wide/echo', { localOnly: true }),
  ];
  await service.owner('POST', '/servers/wide/allowances', { unconfined: false });
  await Promise.all([settled(service, 'shared'), settled(service, 'wide')]);
  const view = ({ id }) => service.owner('GET', `/links/${id}`);
  const shown = async () =>
    (await Promise.all([link, held].map(view))).map(({ status, reach, hold, toolAvailable }) => ({
      status,
      reach,
      hold,
      toolAvailable,
    }));
  const starts = () => [mock.pids().length, wide.pids().length];
  const [shownBefore, startsBefore] = [await shown(), starts()];
  expect(shownBefore).toMatchObject([{ status: 'active', reach: { kind: 'confined' } }, { hold: 'confinement' }]);

  service = await service.restart();
  await Promise.all(['shared', 'wide'].map((name) => expectState(service, name).toBe('idle')));
  expect([await shown(), starts()]).toEqual([shownBefore, startsBefore]);
  expect((await service.cli('servers')).json).toContainEqual(
    expect.objectContaining({ name: 'shared', state: 'idle', tools: 1, confinement: 'confined' }),
  );
  expect((await guestOf((await view(link)).url).run({})).state).toBe('succeeded');
  expect(starts()).toEqual([startsBefore[0] + 1, startsBefore[1]]);
  // The first link to a server that was idle starts it, so that its owner hears of trouble at once.
  await connect(service, 'later', mockServer());
  service = await service.restart();
  await guestFor(service, 'later/echo');
  await expectState(service, 'later').toBe('ready');
});

test('a confined server stops while it has served no call, and then keeps what it remembers', async () => {
  const service = await startInProcess();
  await connect(service, 'everything', { command: realServer('everything') });
  const guest = await guestIn(service, 'everything/toggle-simulated-logging');
  expect(await settled(service, 'everything')).toMatchObject({ state: 'ready', confinement: 'confined' });
  passIdleTime(11 * 60);
  expect(await stateOf(service, 'everything')).toBe('idle');
  expect((await guest.run({})).result.content[0].text).toMatch(/^Started/);
  passIdleTime(11 * 60);
  expect((await guest.run({})).result.content[0].text).toMatch(/^Stopped/);
});

test('a bundled pack stops after its last call, and starts again with the next', async () => {
  const service = await startInProcess();
  const guest = await guestIn(service, 'text/text_cleanup');
  await guest.run({ text: 'a  b' });
  expect(await stateOf(service, 'text')).toBe('ready');
  passIdleTime(61);
  expect(await stateOf(service, 'text')).toBe('idle');
  expect((await guest.run({ text: 'a  b' })).state).toBe('succeeded');
});

test.each([
  ['modern', 'idle'],
  ['legacy', 'ready'],
  ['sse', 'ready'],
])('a remote %s server that has served a call is %s after the idle time', async (kind, state) => {
  const [service, server] = [await startInProcess(), await httpServer(kind)];
  await connect(service, kind, server);
  const guest = await guestIn(service, `${kind}/echo`);
  await guest.run({});
  const sessions = [...server.sessions.keys()];
  passIdleTime(11 * 60);
  expect(await stateOf(service, kind)).toBe(state);
  expect((await guest.run({})).state).toBe('succeeded');
  expect([...server.sessions.keys()]).toEqual(sessions);
});

test('a call in progress is never taken for idleness', async () => {
  const [service, server] = [await startInProcess(), await httpServer('modern')];
  await connect(service, 'busy', server);
  await (await guestIn(service, 'busy/hang')).start({});
  await expect.poll(() => server.calls).toEqual(['hang']);
  passIdleTime(11 * 60);
  expect(await stateOf(service, 'busy')).toBe('ready');
});

test('a sign-in, or the lack of one, still shows after a restart', async () => {
  const server = await httpServer('modern', { oauth: true });
  let service = await startService();
  await connect(service, 'signed', server);
  await fetch((await service.owner('POST', '/servers/signed/sign-in')).url);
  await settled(service, 'signed');
  service = await service.restart();
  const asked = server.requests.length;
  await expect.poll(() => service.owner('GET', '/servers/signed')).toMatchObject({ state: 'idle', signedIn: true });
  expect(server.requests).toHaveLength(asked);
  await service.owner('POST', '/servers/signed/sign-out');
  await settled(service, 'signed');
  service = await service.restart();
  await expectState(service, 'signed').toBe('needs_sign_in');
});
