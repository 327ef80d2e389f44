import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { enrolAgent } from '../support/agent.ts';
import { send } from '../support/raw-http.ts';
import { registeredRoutes } from '../support/routes.ts';
import { guestOf, startService } from '../support/service.ts';

const service = await startService({ args: ['--public-origin', 'https://share.example'] });
const { origins, ownerKey } = service;
const routes = await registeredRoutes();
const agent = await enrolAgent(service);
const doorKey = JSON.parse(readFileSync(service.paths.agentRecord, 'utf8')).key;
const link = await service.share('text/text_cleanup', { localOnly: true });
const { token } = guestOf(link.url);

/** The routes that answer with anything but this status. */
async function exceptions(list, origin, keys, expected) {
  const found = [];
  for (const { method, path } of list) {
    for (const key of keys) {
      const { status } = await send(origin + path, { method, key, body: method === 'GET' ? undefined : '{}' });
      if (status !== expected) found.push(`${method} ${path}`);
    }
  }
  return [...new Set(found)];
}

test('no owner or agent route answers on a guest port, whatever key is sent', async () => {
  expect(routes.owner.map(({ url }) => url)).toEqual(
    expect.arrayContaining(['/api/links', '/api/servers', '/api/stop']),
  );
  const keys = [ownerKey, agent.key, token, undefined];
  for (const origin of [origins.guest, origins.local]) {
    expect(await exceptions([...routes.owner, ...routes.agent], origin, keys, 404)).toEqual([]);
  }
});

test("no key but the owner's opens an owner route", async () => {
  expect(await exceptions(routes.owner, origins.console, [agent.key, doorKey, token, undefined], 401)).toEqual([]);
});

test("no key but an agent's opens an agent route", async () => {
  const found = await exceptions(
    [
      { method: 'GET', url: '/agent/proof', path: '/agent/proof' },
      { method: 'POST', url: '/agent/enrol', path: '/agent/enrol' },
      ...routes.agent,
    ],
    origins.console,
    [ownerKey, token, undefined],
    401,
  );
  expect(found).toEqual(['GET /agent/proof']);
  expect((await send(`${origins.console}/agent/enrol`, { method: 'POST', key: agent.key, body: '{}' })).status).toBe(
    401,
  );
});

test("neither the owner's key nor an agent's opens a link", async () => {
  for (const key of [ownerKey, agent.key]) {
    expect((await send(`${origins.local}/s/api/v1/link`, { key })).code).toBe('unknown_link');
  }
});

test.each([
  [{ host: 'rebound.example' }, 'wrong_host'],
  [{ 'x-forwarded-for': '192.0.2.1' }, 'wrong_host'],
  [{ origin: 'https://other.example' }, 'forbidden'],
  [{ origin: origins.guest }, 'forbidden'],
])('the console and local links refuse %j', async (headers, code) => {
  expect((await send(`${origins.console}/api/links`, { key: ownerKey, headers })).code).toBe(code);
  expect((await send(`${origins.local}/s/api/v1/link`, { key: token, headers })).code).toBe(code);
});

test('a local link is unknown on the port that is forwarded, which answers only under its own names', async () => {
  const ask = (key, host) => send(`${origins.guest}/s/api/v1/link`, { key, headers: { host } });
  const publicToken = guestOf((await service.share('text/text_cleanup')).url).token;
  expect((await ask(publicToken, 'share.example')).status).toBe(200);
  expect((await ask(publicToken, 'other.example')).code).toBe('wrong_host');
  for (const host of ['share.example', 'localhost']) expect((await ask(token, host)).code).toBe('unknown_link');
});

test('a ticket buys one session, with no cookie, and the entry file is private and renewed', async () => {
  const file = join(service.dataDir, 'owner-entry.txt');
  const address = readFileSync(file, 'utf8').trim();
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const body = JSON.stringify({ ticket: address.split('#ticket=')[1] });
  const redeem = () => send(`${origins.console}/api/sessions`, { method: 'POST', body });

  const { answer, headers } = await redeem();
  expect(headers['set-cookie']).toBeUndefined();
  expect((await send(`${origins.console}/api/links`, { key: answer.session })).status).toBe(200);
  expect((await redeem()).code).toBe('unauthorized');
  expect(readFileSync(file, 'utf8')).not.toContain(address);
});
