import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { pino } from 'pino';
import { beforeAll, describe, expect, test } from 'vitest';
import { startRelay } from '../../src/relay/relay.ts';
import { enrolmentKey, knock, newIdentity, scriptedHost } from '../support/relay.ts';
import { atFileEnd } from '../support/service.ts';

const MiB = 1024 * 1024;
const authorization = 'Bearer token';
const impatient = { headerSeconds: 1, answerSeconds: 1, stallSeconds: 1, lingerSeconds: 0.2 };

async function relayWith(limits = {}, options = {}) {
  const log = pino({ level: 'silent' });
  const usual = { host: '127.0.0.1', port: 0, mode: 'carrying', enrolmentKey, proxies: [], log };
  const relay = await startRelay({ ...usual, limits, ...options });
  atFileEnd(relay.stop);
  return relay.origin;
}

function answering(stream, headers) {
  stream.resume().respond({ 'content-type': 'application/json' });
  stream.end(JSON.stringify(headers));
}

const call = (host, path = 'link', headers = {}) =>
  fetch(`${host.base}/api/v1/${path}`, { headers: { authorization, ...headers }, redirect: 'manual' });

function begin(host, path, { headers, ...options } = {}) {
  const begun = request(`${host.base}/api/v1/${path}`, {
    agent: false,
    headers: { authorization, ...headers },
    ...options,
  });
  begun.on('error', () => {}).flushHeaders();
  atFileEnd(() => begun.destroy());
  return begun;
}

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

/** Writes for as long as the stream takes it, and counts. */
function flood(stream) {
  const flow = { bytes: 0 };
  const chunk = Buffer.alloc(64 * 1024);
  const write = () => {
    do flow.bytes += chunk.length;
    while (stream.write(chunk));
  };
  stream.on('drain', write);
  write();
  return flow;
}

/** Resolves once other calls to the host have gone through and back with the flow standing still. */
async function untilStuck(flow, host) {
  for (let still = 0, last = -1; still < 20 && flow.bytes < 200 * MiB; last = flow.bytes) {
    await (await call(host)).text();
    still = flow.bytes === last ? still + 1 : 0;
  }
}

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

describe('carrying', () => {
  let origin = '';
  beforeAll(async () => {
    origin = await relayWith();
  });

  test('a host gets the path, the token and the true address, and no cookie', async () => {
    const host = await scriptedHost(origin, answering);
    const forged = { cookie: 'a=b', 'x-forwarded-for': '198.51.100.1', 'x-real-ip': '198.51.100.1' };
    const seen = await (await call(host, 'runs/1?wait=2', { ...forged, 'mcp-protocol-version': '1' })).json();
    expect(seen).toMatchObject({
      ':path': '/s/api/v1/runs/1?wait=2',
      authorization,
      'x-forwarded-for': '127.0.0.1',
      'mcp-protocol-version': '1',
    });
    expect(JSON.stringify(seen)).not.toMatch(/cookie|198\.51/);
  });

  test.each(['text/html', 'text/javascript', 'image/svg+xml', 'text/css', 'application/json, text/html', undefined])(
    'a reply of type %s becomes an inert download',
    async (type) => {
      let asked = 0;
      const host = await scriptedHost(origin, (stream) => {
        asked++;
        stream.respond({
          ':status': 302,
          'content-type': type,
          'content-disposition': 'inline',
          'content-security-policy': 'default-src *',
          location: '/elsewhere',
          'set-cookie': 'a=b',
          'service-worker-allowed': '/',
          'x-accel-redirect': '/internal',
        });
        stream.end('<script>alert(1)</script>');
      });
      // As a browser would ask for a page, a script or a worker.
      expect((await fetch(`${host.base}/api/v1/page`)).status).toBe(404);
      expect(asked).toBe(0);

      const { date, connection, 'keep-alive': _, ...headers } = Object.fromEntries((await call(host)).headers);
      expect(headers).toEqual({
        'cache-control': 'no-store',
        'content-type': 'application/octet-stream',
        'content-disposition': 'attachment',
        'content-security-policy': "default-src 'none'; frame-ancestors 'none'; sandbox",
        'x-content-type-options': 'nosniff',
        'transfer-encoding': 'chunked',
      });
    },
  );

  test.each([
    ['resets its stream', (stream) => stream.destroy(new Error('reset'))],
    ['hangs up', (stream) => stream.session.destroy()],
  ])('half a reply from a host that %s does not pass for a whole one', async (_name, breakOff) => {
    let open = {};
    const host = await scriptedHost(origin, (stream) => {
      open = stream;
      stream.respond();
      stream.write('half');
    });
    const reply = await call(host);
    breakOff(open);
    await expect(reply.text()).rejects.toThrow();
  });

  test('readers that have stopped hold their senders back, and nobody else', async () => {
    const downloads = [];
    const host = await scriptedHost(origin, (stream, headers) => {
      if (headers[':path'].endsWith('/link')) return answering(stream, headers);
      if (headers[':method'] === 'POST') return;
      stream.respond();
      downloads.push(flood(stream));
    });
    const upload = flood(begin(host, 'uploads', { method: 'POST' }));
    // Their windows together exceed the connection's.
    await Promise.all(Array.from({ length: 20 }, () => once(begin(host, 'large'), 'response')));
    for (const flow of [upload, downloads[0], downloads[19]]) {
      await untilStuck(flow, host);
      // The system's socket buffers take several megabytes.
      expect(flow.bytes).toBeLessThan(32 * MiB);
    }
  });
});

describe("one visitor's share of a host", () => {
  async function crowd(proxies, addresses) {
    const held = [];
    const origin = await relayWith({ carriedPerVisitor: 2, carriedPerHost: 4 }, { proxies });
    const host = await scriptedHost(origin, (stream) => held.push(stream));
    const outcomes = [];
    for (const address of addresses) {
      const before = held.length;
      let outcome = '';
      begin(host, 'runs/1', { headers: { 'x-forwarded-for': address } }).on('response', ({ statusCode }) => {
        outcome = statusCode;
      });
      while (!outcome && held.length === before) await nextTurn();
      outcomes.push(outcome || 'held');
    }
    return outcomes;
  }

  test('cannot be enlarged with a forwarded address', async () => {
    expect(await crowd([], ['192.0.2.1', '192.0.2.2', '192.0.2.3'])).toEqual(['held', 'held', 429]);
  });

  test("goes by the configured proxy's word alone, and by network for IPv6", async () => {
    const addresses = ['2001:db8::1', '2001:db8::2', '192.0.2.9, 2001:db8::3', '192.0.2.1', '192.0.2.2', '192.0.2.3'];
    expect(await crowd(['127.0.0.1'], addresses)).toEqual(['held', 'held', 429, 'held', 'held', 429]);
  });
});

test('one visitor can open only so many connections, and hosts that have joined do not count', async () => {
  const origin = await relayWith({ connectionsPerVisitor: 2, joiningPerVisitor: 2, answerSeconds: 60 });
  for (let hosts = 0; hosts < 3; hosts++) expect((await scriptedHost(origin, answering)).joined).toBe(true);
  for (let silent = 0; silent < 2; silent++) expect((await knock(origin, newIdentity().id)).status).toBe(101);
  await expect(knock(origin, newIdentity().id)).rejects.toThrow();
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
