import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { scriptedHost } from '../../../../test/support/relay.ts';
import { answering, authorization, begin, call, flood, MiB, relayWith } from './bare-relay.ts';

/** Resolves once other calls to the host have gone through and back with the flow standing still. */
async function untilStuck(flow, host) {
  for (let still = 0, last = -1; still < 20 && flow.bytes < 200 * MiB; last = flow.bytes) {
    await (await call(host)).text();
    still = flow.bytes === last ? still + 1 : 0;
  }
}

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
    await expect(reply.text()).rejects.toThrow('terminated');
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
