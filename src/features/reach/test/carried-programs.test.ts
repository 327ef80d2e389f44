import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, test } from 'vitest';
import { startRelayProgram } from '../../../../test/support/relay.ts';
import { guestOf, root } from '../../../../test/support/service.ts';
import { hostAt } from './links.ts';

const relay = await startRelayProgram(['--carry']);
const { service, tally, link } = await hostAt(relay.origin);
const carriedGuest = async (settings) => guestOf((await service.share('tally/echo', settings)).url);

test.each(['legacy', 'auto'])('the official TypeScript client calls a carried link (%s)', async (mode) => {
  const { base, token } = await carriedGuest();
  const client = new Client({ name: 'guest', version: '1' }, { versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${base}/mcp`), { requestInit }));
  expect((await client.callTool({ name: 'run', arguments: { text: mode } })).content[0].text).toBe(mode.toUpperCase());
  await client.close();
});

test('the official Python client calls a carried link', async () => {
  const { base, token } = await carriedGuest();
  const words = [join(root, 'src/features/links/test/call_link.py'), `${base}/mcp`, token];
  const { stdout } = await promisify(execFile)(join(root, '.cache/python/bin/python'), words);
  expect(JSON.parse(stdout)).toEqual({ tools: ['run'], text: 'PYTHON' });
});

test("the OpenAPI document names the relay's address", async () => {
  const { api, base } = await carriedGuest();
  expect(base).toContain(`${relay.origin}/h/`);
  expect((await api('GET', '/openapi.json')).servers[0].url).toBe(base);
});

test('named links each keep their own allowance and off switch', async () => {
  const names = ['Sales', 'Legal', 'Support'].flatMap((name) => ['--for', name]);
  const { json: links } = await service.cli('share', 'tally/echo', '--runs', '1', ...names);
  const [sales, legal, support] = links.map(({ url }) => guestOf(url));
  await sales.run({ text: 'sales' });
  await service.owner('POST', `/links/${links[1].id}/close`);
  await expect(sales.run({ text: 'again' })).rejects.toMatchObject({ code: 'exhausted' });
  await expect(legal.run({ text: 'legal' })).rejects.toMatchObject({ code: 'closed' });
  expect(support.base).toContain(`${relay.origin}/h/`);
  expect((await support.run({ text: 'support' })).state).toBe('succeeded');
});

test('a link for this computer alone does not answer through the relay', async () => {
  const { token } = await carriedGuest({ localOnly: true });
  const { api } = guestOf(`${link.url.split('#')[0]}#${token}`);
  await expect(api('GET', '/link')).rejects.toMatchObject({ code: 'unknown_link' });
});

test('guests who keep leaving do not take the host offline', async () => {
  const guest = guestOf(link.url);
  const held = await guest.start({ text: 'held' });
  const following = guest.finish(held);

  // More than the thousand resets that an HTTP/2 server puts up with.
  async function keepLeaving() {
    for (let times = 0; times < 40; times++) {
      const begun = request(`${guest.base}/runs`, {
        method: 'POST',
        agent: false,
        headers: { authorization: 'Bearer no' },
      });
      begun.on('error', () => {}).write('{');
      const [{ statusCode }] = await once(begun, 'response');
      begun.destroy();
      expect(statusCode).toBe(404);
    }
  }
  await Promise.all(Array.from({ length: 40 }, keepLeaving));
  tally.release('gate');
  expect((await following).state).toBe('succeeded');
});
