import { once } from 'node:events';
import { createServer, get } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withPulse } from './long-reply.ts';

test('a client hears of long work before five minutes pass, and still gets the reply', async () => {
  const server = createServer(async (_request, response) => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    const reply = withPulse(response, Promise.resolve('done'));
    vi.advanceTimersByTime(299_000);
    response.end(await reply);
    vi.useRealTimers();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  expect(await (await fetch(url)).text()).toBe('done');
  const request = get(url, (response) => response.resume());
  expect(await once(request, 'information')).toMatchObject([{ statusCode: 102 }]);
});
