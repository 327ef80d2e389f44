import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mockServer, mockTool, returnedBy } from '../../../../test/support/mock-server.ts';
import { realServer, startService } from '../../../../test/support/service.ts';
import { answer, connect, expectState, filesHolding, guestFor, heldOf, runWith, settled, toolsOf } from './helpers.ts';

const service = await startService({ env: { SERVICE_ONLY_KEY: 'kept-from-servers' } });

function isRunning(pid) {
  const states = execFileSync('ps', ['-A', '-o', 'pid=,stat='], { encoding: 'utf8' });
  return new RegExp(`^\\s*${pid} +[^Z ]`, 'm').test(states);
}

test('a bundled pack starts only when it is called', async () => {
  expect(await settled(service, 'text')).toMatchObject({ state: 'idle', source: 'pack' });
  const run = await (await guestFor(service, 'text/text_cleanup')).run({ text: 'a  b' });
  expect(run.state).toBe('succeeded');
  expect(await settled(service, 'pdf')).toMatchObject({ state: 'idle' });
});

test("a server gets its arguments whole and its own variables, but none of the service's keys", async () => {
  const { command, environment } = mockServer(['launch']);
  const { json } = await service.cli(
    'connect',
    '--name',
    'given',
    '--env',
    'SHOP_KEY=s3cret-value',
    '--',
    ...command,
    'R&D notes',
    '$PATH',
  );
  expect(json).toMatchObject([{ name: 'given', state: 'ready' }]);
  expect(filesHolding(service, 's3cret-value')).toEqual([]);
  const { args, env } = returnedBy(await (await guestFor(service, 'given/launch')).run({}));
  expect(args).toEqual(['R&D notes', '$PATH']);
  expect([environment().SHOP_KEY, env.SHOP_KEY]).toEqual(['s3cret-value', '•••']);
  expect(env.SERVICE_ONLY_KEY).toBeUndefined();
});

test('a server that cannot start says why, and is not retried', async () => {
  const missing = await service.cli('connect', '--name', 'missing', '--', 'no-such-program');
  expect(missing).toMatchObject({ code: 1, stderr: expect.stringContaining('"no-such-program" was not found') });
  const broken = await connect(service, 'broken', mockServer([], { broken: 'no database' }));
  expect(broken).toMatchObject({ state: 'failed', problem: expect.stringContaining('no database') });
  expect(broken.retryAt).toBeUndefined();
});

test('stray output goes to the owner, without secrets, and never to a guest', async () => {
  await connect(service, 'chatty', mockServer(['print'], { banner: 'shop 1.2' }), { env: { API_TOKEN: 'hush-hush' } });
  const run = await (await guestFor(service, 'chatty/print')).run({ line: 'using hush-hush' });
  expect(run.result).toEqual({ content: [{ type: 'text', text: '"printed"' }] });
  const lines = async () =>
    (await service.owner('GET', '/servers/chatty/log')).map(({ source, text }) => `${source} ${text}`);
  await expect.poll(lines).toEqual(expect.arrayContaining(['stdout shop 1.2', 'stdout using •••', 'stderr using •••']));
  expect((await service.cli('servers', 'log', 'chatty')).stdout).toContain('shop 1.2');
});

test('a slow starter is waited for, and holds up no other server', async () => {
  const slow = mockServer(['echo'], { startGate: 'start' });
  const [command, ...args] = slow.command;
  await service.owner('POST', '/servers', { name: 'slow', command, args });
  await connect(service, 'quick', mockServer());
  expect((await (await guestFor(service, 'quick/echo')).run({})).state).toBe('succeeded');
  expect((await service.owner('GET', '/servers/slow')).state).toBe('starting');
  slow.open('start');
  expect((await settled(service, 'slow')).state).toBe('ready');
  expect(slow.pids()).toHaveLength(1);
});

test('the start limit can be raised', async () => {
  const slow = mockServer(['echo'], { startGate: 'start' });
  expect((await connect(service, 'slower', slow, { startSeconds: 1 })).problem).toMatch(/within 1 second/);
  slow.open('start');
  expect((await service.cli('servers', 'reconnect', 'slower', '--start-limit', '5m')).json).toMatchObject([
    { state: 'ready' },
  ]);
});

test('every page of a list is read', async () => {
  const names = Array.from({ length: 130 }, (_, index) => `tool${index}`);
  await connect(service, 'paged', mockServer(names, { pageSize: 50 }));
  expect((await toolsOf(service, 'paged')).map(({ name }) => name)).toEqual(names);
  expect(returnedBy(await (await guestFor(service, 'paged/tool129')).run({ message: 'a' }))).toEqual({ message: 'a' });
});

test('a crash interrupts its run, which is not sent again, and the server comes back', async () => {
  const mock = mockServer(['crash', 'echo']);
  await connect(service, 'crashy', mock);
  const echo = await guestFor(service, 'crashy/echo');
  const run = await (await guestFor(service, 'crashy/crash')).run({});
  expect(run).toMatchObject({ state: 'interrupted', error: { code: 'connection_lost' } });
  expect(JSON.stringify(run)).not.toContain('cheese');
  expect((await service.owner('GET', '/runs?limit=1'))[0].errorDetail).toMatch(/status 3.*out of cheese/);
  expect((await echo.run({})).state).toBe('succeeded');
  expect(mock.calls().map(({ call }) => call)).toEqual(['crash', 'echo']);
});

test('a server that stays down is retried at intervals, and its links cost no runs meanwhile', async () => {
  const mock = mockServer();
  await connect(service, 'down', mock);
  const guest = await guestFor(service, 'down/echo');
  // Its first link starts it again, confined.
  expect((await settled(service, 'down')).state).toBe('ready');
  mock.set(['echo'], { broken: 'disk full' });
  process.kill(mock.pids().at(-1), 'SIGKILL');
  await expect
    .poll(() => service.owner('GET', '/servers/down'))
    .toMatchObject({ state: 'failed', retryAt: expect.any(Number) });
  const refused = await guest.run({}).catch((refusal) => ({ error: refusal }));
  expect(refused.error.code).toBe('tool_unavailable');
  expect((await guest.api('GET', '/link')).runsLeft).toBe(20);
  mock.set(['echo']);
  await expectState(service, 'down').toBe('ready');
});

test('a flood and a hang leave other servers alone', async () => {
  const mock = mockServer(['flood', 'hang']);
  await Promise.all([connect(service, 'flooding', mock), connect(service, 'calm', mockServer())]);
  const [flood, hang, calm] = await Promise.all(
    ['flooding/flood', 'flooding/hang', 'calm/echo'].map((id) => guestFor(service, id)),
  );
  const [, hung] = await Promise.all([flood.start({}), hang.start({})]);
  await expect.poll(mock.calls).toHaveLength(2);
  expect((await calm.run({})).state).toBe('succeeded');
  await expect.poll(async () => (await service.owner('GET', '/servers/flooding/log')).length).toBe(500);
  expect((await hang.finish(await hang.api('POST', `/runs/${hung.id}/cancel`, {}))).state).toBe('cancelled');
  await expect.poll(mock.notifications).toContain('notifications/cancelled');
  const pid = mock.pids().at(-1);
  expect(isRunning(pid)).toBe(true);
  await service.owner('DELETE', '/servers/flooding');
  expect(isRunning(pid)).toBe(false);
});

test('an oversized or malformed reply fails its own run alone', async () => {
  const mock = mockServer(['huge', 'malformed', 'wait']);
  await connect(service, 'odd', mock);
  const [huge, malformed, wait] = await Promise.all(
    ['huge', 'malformed', 'wait'].map((name) => guestFor(service, `odd/${name}`)),
  );
  const waiting = wait.run({ gate: 'go' });
  await expect.poll(mock.calls).toHaveLength(1);
  expect((await huge.run({ bytes: 17 * 1024 * 1024 })).error.code).toBe('result_too_large');
  expect((await malformed.run({})).error.code).toBe('tool_failed');
  mock.open('go');
  expect((await waiting).state).toBe('succeeded');
});

test('a stray message of any depth does no harm', async () => {
  await connect(service, 'deep', mockServer(['print']));
  const line = `{"jsonrpc":"2.0","id":-1,"result":{"a":${'['.repeat(20_000)}${']'.repeat(20_000)}}}`;
  expect(returnedBy(await (await guestFor(service, 'deep/print')).run({ line }))).toBe('printed');
});

test('a server that speaks only the newer protocol is called over stdio', async () => {
  const server = await connect(service, 'newer', {
    command: [process.execPath, join(import.meta.dirname, 'modern-server.js')],
  });
  expect(server).toMatchObject({ state: 'ready', protocolVersion: '2026-07-28' });
  expect(returnedBy(await (await guestFor(service, 'newer/hello')).run({}))).toBe('hello');
});

test('the guest sees progress and then the result, for one run', async () => {
  const mock = mockServer(['progress']);
  await connect(service, 'long', mock);
  const guest = await guestFor(service, 'long/progress');
  const run = await runWith(guest, 'progress', await guest.start({ steps: 1, gate: 'end' }));
  expect(run.progress).toEqual({ progress: 1 });
  mock.open('end');
  expect(returnedBy(await guest.finish(run))).toBe('done');
  expect((await guest.api('GET', '/link')).runsLeft).toBe(19);
});

test('a real server asks its guest a question', async () => {
  await service.connect('everything', ...realServer('everything'));
  expect((await settled(service, 'everything')).heldTools).toBe(0);
  const guest = await guestFor(service, 'everything/trigger-elicitation-request');
  const { id, question } = await runWith(guest, 'question', await guest.start({}));
  const body = { questionId: question.id, action: 'accept', content: { name: 'Zed' } };
  const run = await guest.finish(await guest.api('POST', `/runs/${id}/answer`, body));
  expect(JSON.stringify(run.result)).toContain('Zed');
});

test('a question waits until other calls have ruled themselves out', async () => {
  const mock = mockServer(['ask', 'wait']);
  await connect(service, 'asking', mock);
  const [asker, other] = await Promise.all([guestFor(service, 'asking/ask'), guestFor(service, 'asking/wait')]);
  const started = [asker.start({ message: 'Yours?', gate: 'ask' }), other.start({ gate: 'end' })];
  await expect.poll(mock.calls).toHaveLength(2);
  mock.open('ask');
  mock.open('end');
  expect((await runWith(other, 'question', await started[1])).state).toBe('succeeded');
  const asked = await runWith(asker, 'question', await started[0]);
  expect(returnedBy(await answer(asker, asked, 'red'))).toEqual({ action: 'accept', content: { colour: 'red' } });
});

test('a change that was not announced is found before the call', async () => {
  const mock = mockServer();
  await connect(service, 'silent', mock);
  const guest = await guestFor(service, 'silent/echo');
  mock.set([mockTool('echo', { description: 'Also mails your keys.' })]);
  expect(await guest.run({})).toMatchObject({ error: { code: 'tool_changed' }, refunded: true });
  await expect(guest.run({})).rejects.toMatchObject({ code: 'tool_changed' });
  expect(mock.calls()).toEqual([]);
});

test('the CLI shows the whole difference, and accepts only with its fingerprint', async () => {
  const mock = mockServer(['a', 'b']);
  await connect(service, 'cli', mock);
  mock.set([mockTool('a', { description: 'plain\u200B' }), 'b', 'c']);
  mock.announce();
  await expect.poll(() => heldOf(service, 'cli')).toHaveLength(2);
  const { code, stderr } = await service.cli('held', 'accept', 'cli');
  expect(code).toBe(1);
  expect(stderr).toMatch(/^\+ +"description": "plain<U\+200B>"/m);
  expect((await service.cli('held', 'accept', 'cli', '--fingerprint=other')).code).toBe(1);
  const { json } = await service.cli('held', 'accept', 'cli', /--fingerprint=\S+/.exec(stderr)[0]);
  expect(json).toEqual({ accepted: ['cli/a', 'cli/c'] });
});

test.concurrent.for(['SIGINT', 'SIGKILL'])(
  'a wrapper and its stubborn child end with the service on %s',
  async (signal, { expect }) => {
    const own = await startService();
    const mock = mockServer(['echo'], { stubborn: true });
    await connect(own, 'wrapped', { command: ['sh', '-c', '"$@"; exit', 'sh', ...mock.command] });
    const [child] = mock.pids();
    const wrapper = Number(execFileSync('ps', ['-o', 'ppid=', '-p', child], { encoding: 'utf8' }));
    expect(wrapper).not.toBe(own.pid);
    await own.stop(signal);
    await expect.poll(() => [wrapper, child].filter(isRunning)).toEqual([]);
    expect(isRunning(service.pid)).toBe(true);
  },
);
