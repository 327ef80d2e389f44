import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from 'vitest';
import { knock, newIdentity, relayEnv, scriptedHost } from '../../../../test/support/relay.ts';
import { runCli } from '../../../../test/support/service.ts';
import { answering, begin, call, flood, MiB, relayWith } from './bare-relay.ts';

const impatient = { headerSeconds: 1, answerSeconds: 1, stallSeconds: 1, lingerSeconds: 0.2 };

async function refusalOf(begun) {
  const [reply] = await once(begun, 'response');
  return JSON.parse(await text(reply)).error.code;
}

const closing = (socket) =>
  new Promise((resolve) =>
    socket
      .on('error', () => {})
      .resume()
      .once('close', resolve),
  );

describe('joining', () => {
  test('needs the enrolment key, and stops at the limit on hosts', async () => {
    const origin = await relayWith({ hosts: 1 });
    expect((await knock(origin, newIdentity().id, { key: 'a guess' })).status).toBe(401);
    expect((await knock(origin, newIdentity().id, { headers: { upgrade: 'websocket' } })).status).toBe(400);
    const first = await scriptedHost(origin, answering);
    expect((await knock(origin, newIdentity().id)).status).toBe(503);

    const again = await scriptedHost(origin, answering, { identity: first.identity });
    await first.closed;
    expect((await call(again)).status).toBe(200);
    expect(await (await fetch(`${origin}/healthz`)).json()).toEqual({ ok: true, mode: 'carrying', hosts: 1 });
  });

  test('an id cannot be taken with another key or an old proof, whether its host is present or away', async () => {
    const origin = await relayWith();
    const identity = newIdentity();
    let oldProof = {};
    const prove = (statement) => {
      oldProof = identity.sign(statement);
      return oldProof;
    };
    const host = await scriptedHost(origin, answering, { identity, prove });
    async function expectImpostorsRefused() {
      expect((await scriptedHost(origin, answering, { id: host.id })).joined).toBe(false);
      expect((await scriptedHost(origin, answering, { id: host.id, prove: () => oldProof })).joined).toBe(false);
    }
    await expectImpostorsRefused();
    expect((await call(host)).status).toBe(200);

    host.session.destroy();
    await expectImpostorsRefused();
    expect((await (await call(host)).json()).error.code).toBe('host_offline');
  });
});

test('a host whose process dies is offline at once, without waiting for its silence', async () => {
  const host = await scriptedHost(await relayWith(), answering);
  expect((await call(host)).status).toBe(200);
  host.die();
  expect((await (await call(host)).json()).error.code).toBe('host_offline');
});

describe('beside a well-behaved host', () => {
  let origin = '';
  let bystander = {};
  beforeAll(async () => {
    origin = await relayWith({ ...impatient, bodyBytes: MiB });
    bystander = await scriptedHost(origin, answering);
  });
  const dial = () => connect(new URL(origin).port, '127.0.0.1');
  const reading = (stream) => stream.resume();

  test.concurrent.for([
    ['a connection that says nothing', () => closing(dial())],
    [
      'headers that never end',
      () => {
        const socket = dial();
        socket.write('GET /healthz HTTP/1.1\r\nHost: relay\r\n');
        return closing(socket);
      },
    ],
    [
      'a refused body that keeps coming',
      () => {
        const socket = dial();
        socket.write('POST /nothing HTTP/1.1\r\nHost: relay\r\nContent-Length: 999999999999\r\n\r\n');
        const drip = setInterval(() => socket.write('x'), 20);
        return closing(socket).finally(() => clearInterval(drip));
      },
    ],
    ['a host that never proves its key', async () => closing((await knock(origin, newIdentity().id)).socket)],
    [
      'a host that does not speak HTTP/2',
      async () => {
        const { socket } = await knock(origin, newIdentity().id);
        socket.write('x'.repeat(100_000));
        return closing(socket);
      },
    ],
    [
      'a host with an oversized proof',
      async (check) => {
        const identity = newIdentity();
        const prove = (statement) => ({ ...identity.sign(statement), padding: 'x'.repeat(MiB) });
        check((await scriptedHost(origin, answering, { identity, prove })).joined).toBe(false);
      },
    ],
    [
      'oversized headers',
      async (check) => check((await call(bystander, 'link', { padding: 'x'.repeat(20_000) })).status).toBe(431),
    ],
    [
      'a body that is declared too large',
      async (check) => {
        const begun = begin(bystander, 'uploads', { method: 'POST', headers: { 'content-length': MiB + 1 } });
        check(await refusalOf(begun)).toBe('too_large');
      },
    ],
    [
      'a body that turns out too large',
      async (check) => {
        const begun = begin(await scriptedHost(origin, reading), 'uploads', { method: 'POST' });
        begun.write(Buffer.alloc(MiB + 1));
        check(await refusalOf(begun)).toBe('too_large');
      },
    ],
    [
      'a body that stalls',
      async (check) => {
        const begun = begin(await scriptedHost(origin, reading), 'uploads', { method: 'POST' });
        check(await refusalOf(begun)).toBe('too_slow');
      },
    ],
    [
      'a guest who stops reading',
      async () => {
        let hungUp = () => {};
        const host = await scriptedHost(origin, (stream) => {
          stream.on('close', hungUp).respond();
          flood(stream);
        });
        await new Promise((resolve) => {
          hungUp = resolve;
          begin(host, 'large').on('response', (reply) => reply.on('error', () => {}));
        });
      },
    ],
  ])('%s is turned away', async ([, misbehave], context) => {
    await misbehave(context.expect);
    context.expect((await call(bystander)).status).toBe(200);
  });
});

test('one visitor can open only so many connections, and hosts that have joined do not count', async () => {
  const origin = await relayWith({ connectionsPerVisitor: 2, joiningPerVisitor: 2, answerSeconds: 60 });
  for (let hosts = 0; hosts < 3; hosts++) expect((await scriptedHost(origin, answering)).joined).toBe(true);
  for (let silent = 0; silent < 2; silent++) expect((await knock(origin, newIdentity().id)).status).toBe(101);
  await expect(knock(origin, newIdentity().id)).rejects.toMatchObject({ code: 'ECONNRESET' });
});

test('a directory gives out what the host signed, asks once for a crowd, and carries nothing', async () => {
  const origin = await relayWith({}, { mode: 'directory' });
  const asked = [];
  const host = await scriptedHost(origin, (stream) => asked.push(stream));
  const signed = { origin: 'https://a.trycloudflare.com', ...host.identity.sign('an address') };
  const lookUps = Array.from({ length: 20 }, () => request(`${host.base}/address`, { agent: false }).end());
  await Promise.all(lookUps.map((lookUp) => once(lookUp, 'finish')));
  expect((await (await call(host)).json()).error.code).toBe('wrong_host');
  await expect.poll(() => asked).toHaveLength(1);

  asked[0].respond({ 'content-type': 'text/html' });
  asked[0].end(JSON.stringify({ ...signed, extra: '<script>' }));
  for (const [reply] of await Promise.all(lookUps.map((lookUp) => once(lookUp, 'response')))) {
    expect(reply.headers['content-type']).toContain('application/json');
    expect(JSON.parse(await text(reply))).toEqual(signed);
  }
});

test.each([
  [[], { SHARELET_RELAY_KEY: '' }, 'Set SHARELET_RELAY_KEY'],
  [['--trust-proxy', 'nginx'], relayEnv, 'A trusted proxy is an IP address'],
])('a relay with %j and %j does not start, and says why', async (args, env, cause) => {
  expect(await runCli(['relay', '--port', '0', ...args], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(cause),
  });
});
