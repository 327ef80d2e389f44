import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, startService } from '../support/service.ts';

const { origins } = await startService();
const built = join(root, 'dist/web/guest');
const script = readdirSync(join(built, 'assets')).find((name) => name.endsWith('.js'));

test.each(['br', 'gzip', 'identity'])('a page and its assets arrive whole as %s', async (encoding) => {
  const get = (path) => fetch(origins.guest + path, { headers: { 'accept-encoding': encoding } });
  const [page, asset] = [await get('/s'), await get(`/assets/${script}`)];
  expect(await page.text()).toBe(readFileSync(join(built, 'index.html'), 'utf8'));
  expect(await asset.text()).toBe(readFileSync(join(built, 'assets', script), 'utf8'));
  expect(page.headers.get('content-encoding') ?? 'identity').toBe(encoding);
  expect([page, asset].map(({ headers }) => [headers.get('content-type'), headers.get('cache-control')])).toEqual([
    ['text/html; charset=utf-8', 'no-cache'],
    [expect.stringContaining('javascript'), 'public, max-age=31536000, immutable'],
  ]);
});

test('a page that has not changed is not sent again', async () => {
  const headers = { 'accept-encoding': 'br' };
  const etag = (await fetch(`${origins.guest}/s`, { headers })).headers.get('etag');
  // Without a cache-control of its own, fetch would ask for a fresh copy.
  const again = { ...headers, 'if-none-match': etag, 'cache-control': 'max-age=0' };
  expect((await fetch(`${origins.guest}/s`, { headers: again })).status).toBe(304);
});

test.each(['missing.js', '..%2Findex.html', '..%2F..%2Fconsole%2Findex.html', '%00'])(
  '%s is no asset',
  async (name) => {
    expect((await fetch(`${origins.guest}/assets/${name}`)).status).toBe(404);
  },
);
