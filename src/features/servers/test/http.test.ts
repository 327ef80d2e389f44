import { describe, expect, test } from 'vitest';
import { httpServer } from '../../../../test/support/http-servers.ts';
import { returnedBy } from '../../../../test/support/mock-server.ts';
import { startService } from '../../../../test/support/service.ts';
import { answer, connect, expectState, filesHolding, guestFor, runWith, settled } from './helpers.ts';

let service = await startService();

describe.each([
  ['modern', '2026-07-28'],
  ['legacy', '2025-11-25'],
  ['sse', '2025-11-25'],
])('a %s server', (kind, protocolVersion) => {
  let server = {};

  test('is recognised and called', async () => {
    server = await httpServer(kind);
    expect(await connect(service, kind, server)).toMatchObject({ state: 'ready', protocolVersion, tools: 3 });
    expect(returnedBy(await (await guestFor(service, `${kind}/echo`)).run({ message: 'é' }))).toEqual({ message: 'é' });
  });

  test('asks each guest its own question', async () => {
    const guest = await guestFor(service, `${kind}/ask`);
    // The older transport does not say which call asks, so it gets one at a time.
    const colours = kind === 'sse' ? ['red'] : ['red', 'green', 'blue'];
    const asked = await Promise.all(
      colours.map(async (message) => runWith(guest, 'question', await guest.start({ message }))),
    );
    expect(asked.map(({ question }) => question.message)).toEqual(colours);
    const runs = await Promise.all(asked.map((run) => answer(guest, run, run.question.message)));
    expect(runs.map((run) => returnedBy(run).content.colour)).toEqual(colours);
  });

  test('is not called again when its connection breaks', async () => {
    const running = (await guestFor(service, `${kind}/hang`)).run({});
    await expect.poll(() => server.calls).toContain('hang');
    server.cut();
    expect(await running).toMatchObject({ state: 'interrupted', error: { code: 'connection_lost' } });
    await expectState(service, kind).toBe('ready');
    expect((await (await guestFor(service, `${kind}/echo`)).run({})).state).toBe('succeeded');
    expect(server.calls.filter((name) => name === 'hang')).toHaveLength(1);
  });
});

test('a forgotten session is replaced, at no cost to the guest', async () => {
  const server = await httpServer('legacy');
  await connect(service, 'forgetful', server);
  const guest = await guestFor(service, 'forgetful/echo');
  server.sessions.clear();
  await expect.poll(async () => (await guest.run({})).state).toBe('succeeded');
  expect((await guest.api('GET', '/link')).runsLeft).toBe(19);
});

test('an address must be HTTPS unless it is on this computer', async () => {
  const { url, requests } = await httpServer();
  await expect(connect(service, 'plain', { url: url.replace('127.0.0.1', '0.0.0.0') })).rejects.toThrow(
    'must use HTTPS',
  );
  await expect(connect(service, 'plain', { url: url.replace('http://', '') })).rejects.toThrow('whole URL');
  expect(requests).toEqual([]);
});

test('a refused credential is named as the cause', async () => {
  const server = await httpServer('modern', { oauth: true });
  const { json } = await service.cli(
    'connect',
    '--name',
    'keyed',
    '--url',
    server.url,
    '--header',
    'Authorization: Bearer wrong',
  );
  expect(json).toMatchObject([{ state: 'failed', problem: expect.stringContaining('refused access') }]);
  expect(server.requests[0].authorization).toBe('Bearer wrong');
});

test.each([
  { issuerEnding: '/other' },
  { issuerEnding: '/' },
  { issuerEnding: '.example', legacy: true },
  { issuerEnding: '@other.example', legacy: true },
])('a provider that claims to be another is refused: %j', async (provider) => {
  const server = await httpServer('modern', { oauth: true, ...provider });
  expect(await connect(service, 'posing', server)).toMatchObject({
    state: 'failed',
    problem: expect.stringContaining('claims to be'),
  });
});

test.each([false, true])('a given client keeps to its first provider (refused there: %s)', async (refusesClient) => {
  const server = await httpServer('modern', { oauth: true, refusesClient });
  const other = await httpServer('modern', { oauth: true });
  const oauth = { clientId: 'shop', clientSecret: 'for-the-first-provider' };
  async function signIn() {
    const { url } = (await service.cli('servers', 'sign-in', 'moving')).json;
    if (url) await fetch(url);
  }
  await connect(service, 'moving', server, { oauth });
  await signIn();

  server.provider.named = new URL(other.url).origin;
  server.tokens.clear();
  await service.cli('servers', 'reconnect', 'moving');
  await signIn();
  expect(other.requests.filter(({ authorization }) => authorization)).toEqual([]);
  expect((await settled(service, 'moving')).problem).toContain('another sign-in provider');

  await service.cli('servers', 'sign-out', 'moving');
  expect((await settled(service, 'moving')).state).toBe('needs_sign_in');
  await service.cli('servers', 'remove', 'moving');
});

test('a sign-in checks its state, refreshes its token, survives a restart and can be ended', async () => {
  const server = await httpServer('modern', { oauth: true });
  expect((await connect(service, 'signed', server)).state).toBe('needs_sign_in');
  const { url } = (await service.cli('servers', 'sign-in', 'signed')).json;
  const callback = (await fetch(url, { redirect: 'manual' })).headers.get('location');
  expect((await fetch(callback.replace(/state=.*/, 'state=other'))).status).toBe(400);
  expect((await fetch(callback)).status).toBe(200);
  expect((await fetch(callback)).status).toBe(400);
  expect(await settled(service, 'signed')).toMatchObject({ state: 'ready', signedIn: true });
  expect(filesHolding(service, [...server.tokens][0])).toEqual([]);

  server.tokens.clear();
  expect((await (await guestFor(service, 'signed/echo')).run({})).state).toBe('succeeded');
  expect(server.calls).toEqual(['echo']);
  service = await service.restart();
  expect((await settled(service, 'signed')).state).toBe('ready');
  await service.owner('POST', '/servers/signed/sign-out', {});
  expect((await settled(service, 'signed')).state).toBe('needs_sign_in');
});
