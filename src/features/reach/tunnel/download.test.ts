import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { createTarGzip } from 'nanotar';
import { expect, test, vi } from 'vitest';
import { atFileEnd, tempFolder } from '../../../../test/support/service.ts';
import { verifiedCloudflared } from './download.ts';

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const program = 'the real program';
const archive = await createTarGzip([{ name: 'cloudflared', data: program }]);
const plain = { asset: 'plain', program: sha256(program) };
const packed = { asset: 'packed.tgz', program: sha256(program), archive: sha256(archive) };

/** Like GitHub, it answers a release's address with a redirect. */
async function releases() {
  const served = [];
  const server = createServer(({ url }, response) => {
    const asset = url.split('/').at(-1);
    if (!url.startsWith('/store/')) return response.writeHead(302, { location: `/store/${asset}` }).end();
    const bytes = { plain: program, 'packed.tgz': archive }[asset];
    served.push(asset);
    response.writeHead(bytes ? 200 : 404).end(bytes);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atFileEnd(() => server.close());
  const options = {
    from: `http://127.0.0.1:${server.address().port}`,
    folder: tempFolder(),
    signal: new AbortController().signal,
  };
  return { served, options, folder: options.folder, fetchFor: (pin) => verifiedCloudflared({ ...options, pin }) };
}

test.each([plain, packed])('$asset is downloaded once, and again if it is altered', async (pin) => {
  const { served, fetchFor } = await releases();
  const file = await fetchFor(pin);
  await fetchFor(pin);
  expect(served).toHaveLength(1);
  expect(statSync(file).mode & 0o777).toBe(0o700);

  appendFileSync(file, ' and more');
  expect(readFileSync(await fetchFor(pin), 'utf8')).toBe(program);
  expect(served).toHaveLength(2);
});

test.each([
  ['checksum_mismatch', { ...packed, archive: sha256('another') }],
  ['checksum_mismatch', { ...packed, program: sha256('another') }],
  ['download_failed', { ...plain, asset: 'gone' }],
  ['platform_unsupported', undefined],
])('%s leaves nothing behind', async (code, pin) => {
  const { folder, fetchFor } = await releases();
  await expect(fetchFor(pin)).rejects.toMatchObject({ problem: { code } });
  expect(readdirSync(folder)).toEqual([]);
});

test("the download goes through the owner's proxy", async () => {
  const { options } = await releases();
  const asked = new Set();
  const proxy = createServer().listen(0, '127.0.0.1');
  proxy.on('connect', ({ url }, socket) => {
    asked.add(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = connect(new URL(options.from).port, '127.0.0.1').on('error', () => {});
    socket
      .on('error', () => {})
      .pipe(onward)
      .pipe(socket);
  });
  await once(proxy, 'listening');
  atFileEnd(() => proxy.close());
  vi.stubEnv('http_proxy', `http://127.0.0.1:${proxy.address().port}`);
  vi.stubEnv('no_proxy', '');
  const file = await verifiedCloudflared({ ...options, from: 'http://releases.invalid', pin: plain });
  expect([readFileSync(file, 'utf8'), ...asked]).toEqual([program, 'releases.invalid:80']);
});
