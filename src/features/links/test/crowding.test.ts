import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { send } from '../../../../test/support/raw-http.ts';
import { guestOf, startService } from '../../../../test/support/service.ts';
import { codeOf, connectTally } from '../../../../test/support/tally.ts';
import { reachBecomes, standInTunnel } from '../../../../test/support/tunnel.ts';
import { limits } from '../../../platform/contract/limits.ts';

const OPEN_FILES = 1024;
const tunnel = await standInTunnel();
const service = await startService({ env: tunnel.env, under: ['prlimit', `--nofile=${OPEN_FILES}`] });
const tally = await connectTally(service);
const roomy = { runsLimit: 1000, ratePerMinute: 0, ceiling: 'raise' };
const share = (settings) => service.share('tally/echo', { ...roomy, ...settings });
const localGuest = async (settings) => guestOf((await share({ localOnly: true, ...settings })).url);
const post = ({ base, token }, path, body) => send(base + path, { method: 'POST', key: token, body });
const objectOf = (members) => Object.fromEntries(Array.from({ length: members }, (_, key) => [`k${key}`, 0]));

test('an object with too many properties is refused by name, and a large body that is not JSON too', async () => {
  const guest = await localGuest();
  const start = (members) => guest.start({ text: 'a', ...objectOf(members - 1) });
  await expect(start(limits.objectMembers + 1)).rejects.toThrow('more than 50000 properties');
  expect(await codeOf(start(limits.objectMembers))).toBe('invalid_input');
  const long = JSON.stringify('x'.repeat(100_000));
  for (const input of [`{"text": ${long}`, `{"text": ${long}, "a": tru}`, `{"__proto__": ${long}}`]) {
    const { code } = await post(guest, '/runs', `{"requestId": "${randomUUID()}", "input": ${input}}`);
    expect(code).toBe('invalid_request');
  }
  await expect(guest.start(JSON.parse('{"text": {"__proto__": 1}}'))).rejects.toThrow('named "__proto__"');
  const marked = await post(guest, '/runs', `\ufeff{"requestId": "${randomUUID()}", "input": {"text": ${long}}}`);
  expect((await guest.finish(marked.answer)).state).toBe('succeeded');
});

test.each(['/runs', '/mcp'])('large bodies at %s that start no run are soon refused unread', async (path) => {
  const [guest, other] = [await localGuest({ runsLimit: 1 }), await localGuest()];
  const [requestId, text] = [randomUUID(), 'x'.repeat(3_000_000)];
  const run = await guest.finish(await guest.start({ text: 'only' }, requestId));
  const body = JSON.stringify({ requestId: randomUUID(), input: { text } });
  await expect.poll(async () => (await post(guest, path, body)).code, { interval: 0 }).toBe('rate_limited');
  expect(await guest.api('GET', `/runs/${run.id}`)).toEqual(run);
  for (let round = 0; round < 8; round++) expect((await other.run({ text })).state).toBe('succeeded');
  await expect.poll(() => guest.start({ text: 'only' }, requestId).catch(() => {})).toEqual(run);
});

test('a flood of wrong tokens loses its connection, and a right token still gets in', async () => {
  const guest = await localGuest();
  const socket = connect(new URL(guest.base).port, '127.0.0.1').on('error', () => {});
  let replies = '';
  socket.on('data', (chunk) => {
    replies += chunk;
  });
  socket.write('GET /s/api/v1/link HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer a.b\r\n\r\n'.repeat(20_000));
  await new Promise((resolve) => socket.on('close', resolve));
  expect(replies).toContain('unknown_link');
  expect(replies.split('unknown_link').length).toBeLessThan(10_000);
  expect((await guest.run({ text: 'in' })).state).toBe('succeeded');
});

test('an unknown address is refused before its body has come', async () => {
  const headers = { 'content-type': 'application/json', 'content-length': 1000 };
  const sent = request(`${service.origins.guest}/nothing`, { method: 'POST', headers, agent: false });
  sent.on('error', () => {}).write('{');
  expect((await once(sent, 'response'))[0].statusCode).toBe(404);
  sent.destroy();
});

test('more idle connections than the service may open files end no held request, and keep nobody out', async () => {
  const guest = await localGuest();
  const run = await guest.start({ text: 'held', waitFor: 'idle' });
  const held = send(`${guest.base}/runs/${run.id}?wait=25&seen=${run.revision}`, { key: guest.token });
  const sockets = [];
  for (let count = 0; count < 1.5 * OPEN_FILES; count++) {
    const socket = connect(new URL(Object.values(service.origins)[count % 3]).port, '127.0.0.1').on('error', () => {});
    await once(socket, 'connect');
    sockets.push(socket.resume());
    if (count % 2) socket.write('POST /s/api/v1/runs HTTP/1.1\r\n');
  }
  expect((await send(`${guest.base}/link`, { key: guest.token })).status).toBe(200);
  expect(readdirSync(`/proc/${service.pid}/fd`).length).toBeLessThan(OPEN_FILES / 2);
  tally.release('idle');
  expect((await held).answer.state).toBe('succeeded');
  for (const socket of sockets) socket.destroy();
});

async function throughTunnel() {
  const { token } = guestOf((await share()).localUrl);
  const { linkBase } = await reachBecomes(service, 'reachable');
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  return (path, body) =>
    tunnel.request(`${linkBase}/api/v1${path}`, { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) });
}
const runRequest = (input) => ({ requestId: randomUUID(), input });

/** Sends 260 requests in waves that the tunnel can take. Returns their replies, and those that have come so far. */
async function crowdOf(makeRequest, isHeld) {
  const [all, answered] = [[], []];
  while (all.length < 260) {
    for (let count = 0; count < 20; count++) all.push(makeRequest().then((reply) => answered.push(reply) && reply));
    await expect.poll(async () => answered.length + (await isHeld(all.length))).toBeGreaterThanOrEqual(all.length);
  }
  return { all, answered };
}

test('more waiting guests than a quick tunnel takes are told to ask again, and other links go on', async () => {
  const [crowded, other] = [await throughTunnel(), await throughTunnel()];
  const run = JSON.parse((await crowded('/runs', runRequest({ text: 'wait', waitFor: 'crowd' }))).text);
  const follow = () => crowded(`/runs/${run.id}?wait=25`);
  const { all, answered } = await crowdOf(follow, (sent) => Math.min(sent, 100));
  expect(answered.map(({ text }) => JSON.parse(text))).toMatchObject(
    Array(160).fill({ state: 'running', retryAfterSeconds: 2 }),
  );
  const quick = runRequest({ text: 'other' });
  await expect.poll(async () => JSON.parse((await other('/runs', quick)).text).state).toBe('succeeded');
  tally.release('crowd');
  expect((await Promise.all(all)).filter(({ text }) => text.includes('succeeded'))).toHaveLength(100);
});

test("one link's long MCP calls leave places in the tunnel for the others", async () => {
  const [crowded, other] = [await throughTunnel(), await throughTunnel()];
  const params = { name: 'run', arguments: { text: 'long', waitFor: 'long' } };
  const call = () => crowded('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params });
  const { all, answered } = await crowdOf(call, (sent) => Math.min(sent, 150));
  expect(answered.map(({ text }) => JSON.parse(text).error.code)).toEqual(Array(110).fill('busy'));
  expect((await other('/link')).status).toBe(200);
  tally.release('long');
  expect((await Promise.all(all)).filter(({ text }) => text.includes('LONG'))).toHaveLength(150);
});
