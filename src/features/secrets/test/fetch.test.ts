import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { secretShapes } from '../../../../test/support/sample-secrets.ts';
import { setSecret } from '../../../../test/support/secrets.ts';
import { atFileEnd } from '../../../../test/support/service.ts';

async function startSite() {
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push({ url, ...headers });
    const echo = JSON.stringify({ url, authorization: headers.authorization });
    if (url === '/away') response.writeHead(302, { location: `${other.origin}/` }).end();
    else if (url === '/gzip') response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(echo));
    else if (url === '/huge') response.end(Buffer.alloc(4 * 1024 * 1024 + 1, 'a'));
    else if (url === '/cut') response.destroy();
    else response.writeHead(200, { 'x-echo': headers.authorization ?? '', 'set-cookie': 'session=1' }).end(echo);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atFileEnd(() => server.close());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, origin: `http://${host}`, requests };
}

const [service, site, other] = await Promise.all([startInProcess(), startSite(), startSite()]);
const token = secretShapes.token('fetch');
await setSecret(service, 'API', token, { hosts: [site.host], username: 'bot', listed: true });
await setSecret(service, 'UNBOUND', secretShapes.token('unbound'));
const agent = await service.agent();
const bearer = { authorization: 'Bearer {{secret:API}}' };
const get = (path, rest = { headers: bearer }) => agent.use('secret_fetch', { url: site.origin + path, ...rest });

test('the agent is told only the names that the owner lists', async () => {
  expect((await agent.use('secret_list')).secrets).toEqual([
    { name: 'API', use: `secret_fetch, to ${site.host}`, username: 'bot' },
  ]);
});

test('the host gets the value, and its echo is masked in the body and the headers', async () => {
  const reply = await get('/?key={{secret:API}}');
  expect(site.requests.at(-1)).toMatchObject({ url: `/?key=${token}`, authorization: `Bearer ${token}` });
  expect(JSON.parse(reply.body)).toEqual({ url: '/?key=«secret:API»', authorization: 'Bearer «secret:API»' });
  expect(reply.headers['x-echo']).toBe('Bearer «secret:API»');
  expect(reply.headers).not.toHaveProperty('set-cookie');
});

test('a compressed echo and Basic authentication are masked too', async () => {
  const reply = await get('/gzip', { basicAuth: 'API' });
  expect(site.requests.at(-1).authorization).toBe(`Basic ${btoa(`bot:${token}`)}`);
  expect(JSON.parse(reply.body).authorization).toMatch(/^Basic .{0,8}«secret:API»$/);
});

test('the Basic authentication of a very short password is masked', async () => {
  await setSecret(service, 'SHORT', 'p@s1', { hosts: [site.host], username: 'bot' });
  expect((await get('/', { basicAuth: 'SHORT' })).headers['x-echo']).toBe('Basic «secret:SHORT»');
});

test('nothing reaches another host, directly or by a redirect', async () => {
  expect(await get('/away')).toMatchObject({ status: 302, note: expect.stringContaining('not followed') });
  await expect(agent.use('secret_fetch', { url: other.origin, headers: bearer })).rejects.toThrow('goes only to');
  const disguised = `http://${site.host}@${other.host}/`;
  await expect(agent.use('secret_fetch', { url: disguised, headers: bearer })).rejects.toThrow('no user name');
  expect(other.requests).toEqual([]);
});

test.each([
  [{ headers: { key: '{{secret:UNBOUND}}' } }, 'bound to no host'],
  [{ method: 'POST', headers: bearer, body: '{{secret:API}}' }, 'never in the body'],
  [{ headers: { ...bearer, Range: 'bytes=0-3' } }, 'Range cannot be set'],
  [{ headers: { ...bearer, Host: 'other.example' } }, 'Host cannot be set'],
  [{ headers: { key: '{{secret:API}}\r\nx: y' } }, 'line break'],
  [{}, 'Name a secret'],
])('%j is refused unsent', async (wanted, cause) => {
  const sent = site.requests.length;
  const { message } = await get('/', wanted).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).not.toContain(token);
  expect(site.requests).toHaveLength(sent);
});

test('a reply that is too large or cut off says that the request went out, and it is not sent again', async () => {
  await expect(get('/huge')).rejects.toThrow('over 4 MiB');
  await expect(get('/cut')).rejects.toThrow('may have been carried out');
  expect(site.requests.filter(({ url }) => url === '/cut')).toHaveLength(1);
});
