import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { atFileEnd, tempFolder } from '../../../../test/support/service.ts';
import { Store } from '../../../platform/store/store.ts';
import { fileLimits } from '../contract/limits.ts';
import { migrations } from '../migrations.ts';
import { openDownloads } from './downloads.ts';
import { Uploads } from './uploads.ts';

function uploadsWith(limits) {
  const folder = tempFolder();
  const uploads = new Uploads(folder, { ...fileLimits, ...limits }, pino({ enabled: false }));
  const send = (linkId, body) =>
    uploads.add({ linkId, pointer: '/f', terms: { maxBytes: 100 }, name: 'a', declaredBytes: 0, body });
  const add = (linkId, bytes) => send(linkId, Readable.from([Buffer.alloc(bytes)]));
  return { uploads, send, add, onDisk: () => readdirSync(folder).length };
}

test('uploads keep to the quota of their link and of all, and removing one makes room', async () => {
  const { uploads, add, onDisk } = uploadsWith({ uploadBytesPerLink: 100, uploadBytesInAll: 150, uploadsPerLink: 2 });
  const first = await add('a', 60);
  await expect(add('a', 41)).rejects.toThrow('no room');
  await add('a', 40);
  await expect(add('a', 0)).rejects.toThrow('no room');
  await expect(add('b', 51)).rejects.toThrow('no room');
  await uploads.remove(first);
  await add('b', 100);
  expect(onDisk()).toBe(2);
});

test("stalled uploads fill only their own link's places, and are stopped", async () => {
  const { send, add, onDisk } = uploadsWith({ arrivingPerLink: 1, paceSeconds: 0.05 });
  const body = new PassThrough();
  body.write('a');
  const stalled = expect(send('a', body)).rejects.toMatchObject({ code: 'too_slow' });
  await expect(add('a', 1)).rejects.toThrow('Too many uploads are arriving');
  await add('b', 1);
  await stalled;
  await add('a', 1);
  expect(onDisk()).toBe(2);
});

test('an upload that is cut short leaves nothing', async () => {
  const { send, onDisk } = uploadsWith({});
  const body = new PassThrough();
  const sent = send('a', body);
  body.write('half', () => body.destroy());
  await expect(sent).rejects.toThrow('cut short');
  expect(onDisk()).toBe(0);
});

test('an upload expires unless a run claims it', async () => {
  const { uploads, add, onDisk } = uploadsWith({ unclaimedSeconds: 0.01 });
  const claimed = await add('a', 1);
  uploads.claim(claimed);
  const { id } = await add('a', 1);
  await expect.poll(() => [uploads.findWaiting('a', id), onDisk()]).toEqual([undefined, 1]);
  expect(readdirSync(uploads.folder)).toEqual([claimed.id]);
});

test('the oldest downloads make room, first within their link', async () => {
  const [folder, work] = [tempFolder(), tempFolder()];
  const store = new Store(join(work, 'store'), [{ name: 'links', migrations }]);
  atFileEnd(() => store.close());
  const downloads = openDownloads(store, folder, { ...fileLimits, downloadBytesPerLink: 2e6, downloadBytesInAll: 3e6 });
  const ids = [];
  async function keep(link) {
    writeFileSync(join(work, 'out'), '');
    const [{ id }] = await downloads.keep(link, `run${ids.length}`, [
      { path: join(work, 'out'), name: 'out', bytes: 1e6 },
    ]);
    ids.push(id);
    return ids.flatMap((each, index) => (readdirSync(folder).includes(each) ? [index] : []));
  }
  for (const link of ['a', 'b', 'b']) await keep(link);
  expect(await keep('b')).toEqual([0, 2, 3]);
  expect(await keep('c')).toEqual([2, 3, 4]);
});
