import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { runJob } from '../../packs/pdf/run-job.ts';
import { tempFolder } from '../support/service.ts';
import { connectTo } from './client.ts';
import { pagesPdf, stream } from './pdf-files.ts';

const MiB = 2 ** 20;
const call = { signal: new AbortController().signal, report() {} };
const childrenOf = (pid) => spawnSync('pgrep', ['-P', pid], { encoding: 'utf8' }).stdout.split('\n').filter(Boolean);
const isRunning = (pid) => /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout);

/** Reading a pipe that nobody writes to never ends. */
function endlessFile() {
  const file = join(tempFolder(), 'endless.pdf');
  execFileSync('mkfifo', [file]);
  return file;
}

test('the memory cap counts buffers outside the heap', async () => {
  const spaces = deflateSync(Buffer.alloc(120 * MiB, ' ')).toString('latin1');
  const job = { action: 'compress', files: [pagesPdf([stream(spaces, '/Filter /FlateDecode')])] };
  await expect(runJob(job, { seconds: 60, memoryBytes: 200 * MiB }, call)).rejects.toMatchObject({
    reason: 'processing_limit',
    detail: expect.stringContaining('200 MiB'),
  });
  expect((await runJob(job, { seconds: 60, memoryBytes: 1024 * MiB }, call)).pages).toBe(1);
});

test('the time cap ends a job that is stuck', async () => {
  const job = { action: 'compress', files: [endlessFile()] };
  await expect(runJob(job, { seconds: 0.5, memoryBytes: 1024 * MiB }, call)).rejects.toMatchObject({
    reason: 'processing_limit',
    detail: expect.stringContaining('0.5 s'),
  });
});

test('two jobs run at a time, a cancelled one makes room, and none outlives the server', async () => {
  const server = await connectTo('packs/pdf');
  const start = (signal) =>
    server.call('compress', { files: [endlessFile()], output_folder: tempFolder() }, { signal }).catch(() => {});
  const first = new AbortController();
  start(first.signal);
  await expect.poll(() => childrenOf(server.pid)).toHaveLength(1);
  const [cancelled] = childrenOf(server.pid);
  for (let more = 0; more < 3; more++) start();
  await expect.poll(() => childrenOf(server.pid)).toHaveLength(2);

  first.abort();
  await expect.poll(() => isRunning(cancelled)).toBe(false);
  await expect.poll(() => childrenOf(server.pid)).toHaveLength(2);

  const jobs = childrenOf(server.pid);
  process.kill(server.pid, 'SIGKILL');
  await expect.poll(() => jobs.filter(isRunning)).toEqual([]);
});
