import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { fileGuestOf, fileServer } from '../src/features/links/test/inputs/file-guest.ts';
import { atFileEnd, startService, tempFolder } from '../test/support/service.ts';
import { type Benchmark, interleave, milliseconds, WITHIN_A_FIFTH } from './support/measure.ts';

const MiB = 2 ** 20;

export default (async ({ quick }) => {
  const service = await startService();
  await service.connect('files', ...fileServer);
  const inputs = { '/path': { access: { kind: 'upload', maxBytes: 500 * MiB } } };
  const guest = fileGuestOf((await service.share('files/checksum', { localOnly: true, inputs })).url);
  const file = new Blob([randomBytes(50 * MiB)]);
  const bare = await startBareServer();

  async function upload(body: Blob): Promise<number> {
    let id = '';
    const time = await milliseconds(async () => {
      id = await guest.upload('/path', 'file.bin', body);
    });
    await guest.api('DELETE', `/uploads/${id}`);
    return time;
  }

  const times = await interleave(quick ? 1 : 5, {
    ours: () => upload(file),
    peer: () => milliseconds(async () => (await fetch(bare, { method: 'POST', body: file })).text()),
  });
  const usual = await peakMegabytes(service.pid, upload(file));
  const tenfold = await peakMegabytes(service.pid, upload(new Blob(Array(quick ? 2 : 10).fill(file))));
  return [
    { name: 'A 50 MB upload, against a bare Node server', ...times, unit: 'ms' },
    {
      name: 'Memory in a 500 MB upload, against a 50 MB one',
      ours: tenfold,
      peer: usual,
      unit: 'MB',
      target: WITHIN_A_FIFTH,
    },
  ];
}) satisfies Benchmark;

/** Writes each body to a file, and checks nothing. */
async function startBareServer(): Promise<string> {
  const folder = tempFolder();
  let count = 0;
  const server = createServer(async (request, response) => {
    await pipeline(request, createWriteStream(join(folder, String(count++))));
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atFileEnd(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function peakMegabytes(pid: number, work: Promise<unknown>): Promise<number> {
  let isDone = false;
  const done = work.finally(() => {
    isDone = true;
  });
  let peak = 0;
  while (!isDone) {
    const { stdout } = await promisify(execFile)('ps', ['-o', 'rss=', '-p', String(pid)]);
    peak = Math.max(peak, (Number(stdout) * 1024) / 1e6);
  }
  await done;
  return peak;
}
