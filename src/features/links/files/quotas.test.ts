import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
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

test('a file in parts survives a part that is cut, sent twice or overtaken, and counts each byte once', async () => {
  const { uploads } = uploadsWith({ uploadBytesInAll: 10 });
  const part = (text) => ({ declaredBytes: 0, body: Readable.from([Buffer.from(text)]) });
  const arrival = { linkId: 'a', pointer: '/f', terms: { maxBytes: 100 }, name: 'a', size: 10 };
  const upload = await uploads.add({ ...arrival, ...part('01') });
  const send = (offset, given) => uploads.addPart('a', upload.id, offset, given);
  expect(uploads.findWaiting('a', upload.id)).toBeUndefined();
  await expect(uploads.addPart('b', upload.id, 2, part('x'))).rejects.toMatchObject({ code: 'not_found' });
  await expect(send(3, part('x'))).rejects.toMatchObject({ code: 'conflict', details: { data: { bytes: 2 } } });
  await expect(send(2, part('x'.repeat(9)))).rejects.toThrow('more than its 10 bytes');
  await send(2, part('xxxxxx'));
  expect(await send(2, part('234'))).toMatchObject({ bytes: 5 });

  const stalled = new PassThrough();
  stalled.write('yyyy');
  const overtaken = expect(send(5, { declaredBytes: 0, body: stalled })).rejects.toThrow('cut short');
  await expect.poll(() => upload.bytes).toBe(9);
  await send(5, part('56789'));
  await overtaken;
  expect(await send(5, part('zzzzz'))).toMatchObject({ bytes: 10 });
  expect(readFileSync(uploads.findWaiting('a', upload.id).path, 'utf8')).toBe('0123456789');
  await expect(uploads.add({ ...arrival, size: 1, ...part('') })).rejects.toThrow('no room');
  await uploads.remove(upload);
  await expect(uploads.add({ ...arrival, size: 101, ...part('') })).rejects.toMatchObject({ code: 'too_large' });
  expect(await uploads.add({ ...arrival, ...part('0123456789') })).toMatchObject({ state: 'waiting' });
});
