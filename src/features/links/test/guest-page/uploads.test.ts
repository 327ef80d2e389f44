import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../../../test/support/service.ts';
import { reachBecomes, standInTunnel } from '../../../../../test/support/tunnel.ts';
import { fileServer } from '../inputs/file-guest.ts';
import { sees, startStage } from './stage.ts';

const tunnel = await standInTunnel();
const stage = await startStage(tunnel);
const { service } = stage;
await service.connect('files', ...fileServer);
const inputs = { '/path': { access: { kind: 'upload', maxBytes: 2 ** 30 } } };
const isPart = (url) => url.searchParams.has('offset');

async function choose(page, bytes) {
  const [file, content] = [join(tempFolder(), 'large.bin'), randomBytes(bytes)];
  writeFileSync(file, content);
  await page.locator('input[type=file]').setInputFiles(file);
  return createHash('sha256').update(content).digest('hex');
}

async function runShows(page, checksum) {
  await page.getByRole('button', { name: 'Run', exact: true }).click({ timeout: 80_000 });
  await sees(page, checksum);
}

test('a file larger than Cloudflare takes in one request reaches the tool whole', async () => {
  const { id } = await stage.share({ inputs, localOnly: false }, 'files/checksum');
  await reachBecomes(service, 'reachable');
  const page = await stage.open((await service.owner('GET', `/links/${id}`)).url);
  await runShows(page, await choose(page, 130e6));
});

test('an upload goes on from its last part after a lost request and a lost reply', async () => {
  const page = await stage.open((await stage.share({ inputs }, 'files/checksum')).url);
  const offsets = [];
  await page.route(isPart, async (route) => {
    const count = offsets.push(Number(new URL(route.request().url()).searchParams.get('offset')));
    return count === 2 ? route.abort() : route.continue();
  });
  const session = await page.context().newCDPSession(page);
  await session.send('Fetch.enable', { patterns: [{ urlPattern: '*offset=*', requestStage: 'Response' }] });
  session.on('Fetch.requestPaused', ({ requestId }) =>
    offsets.length === 3
      ? session.send('Fetch.failRequest', { requestId, errorReason: 'ConnectionReset' })
      : session.send('Fetch.continueRequest', { requestId }),
  );
  await runShows(page, await choose(page, 5 * 2 ** 20));
  expect(offsets.map((offset) => offset / 2 ** 20)).toEqual([0, 2, 2, 2, 4]);
});

test('a file that the guest removes between its parts is removed from the disk', async () => {
  const page = await stage.open((await stage.share({ inputs }, 'files/checksum')).url);
  const kept = () => readdirSync(join(service.paths.stateDir, 'files/uploads'));
  await page.route(isPart, () => {});
  await choose(page, 5 * 2 ** 20);
  await expect.poll(kept).toHaveLength(1);
  await page.getByRole('button', { name: /large\.bin/ }).click();
  await expect.poll(kept).toEqual([]);
});

test('a pause during an upload is named, and the upload goes on afterwards', async () => {
  const link = await stage.share({ inputs }, 'files/checksum');
  const page = await stage.open(link.url);
  const offsets = [];
  await page.route(isPart, async (route) => {
    if (offsets.push(new URL(route.request().url()).searchParams.get('offset')) === 2) await stage.act(link, 'pause');
    await route.continue();
  });
  const checksum = await choose(page, 3 * 2 ** 20);
  await sees(page, 'This link is paused');
  await stage.act(link, 'resume');
  await runShows(page, checksum);
  expect(offsets.filter((offset) => offset === '0')).toHaveLength(1);
});
