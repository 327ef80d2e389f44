import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apiClient } from '../../src/platform/contract/api-client.ts';
import { pathsIn } from '../../src/platform/system/paths.ts';
import { hasFeatures } from '../support/features.ts';
import { atFileEnd, cliPath, guestOf, startCommand, tempFolder } from '../support/service.ts';
import { codeOf, connectTally } from '../support/tally.ts';
import { crowdAt, isFull, isServed, roomy } from './crowd.ts';

const DISK_BYTES = 48 * 2 ** 20;

/** A service whose data folder is a small disk, mounted in a namespace of its own. */
async function serviceOnSmallDisk() {
  const dataDir = tempFolder();
  const mount = `mount -t tmpfs -o size=${DISK_BYTES} small "$0" && echo && cat`;
  const holder = spawn('unshare', ['--user', '--map-root-user', '--mount', 'sh', '-c', mount, dataDir], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  atFileEnd(() => holder.stdin.end());
  await once(holder.stdout, 'data');
  const under = ['nsenter', '--target', String(holder.pid), '--user', '--mount', '--preserve-credentials'];
  const start = () =>
    startCommand(['start', '--no-open', '--data-dir', dataDir, '--port', '0', '--guest-port', '0'], {}, under);
  const { child, stop } = await start();
  const disk = `/proc/${holder.pid}/root${dataDir}`;
  const { origins, key } = JSON.parse(readFileSync(pathsIn(disk).serviceRecord, 'utf8'));
  const owner = apiClient(`${origins.console}/api`, key);
  async function connect(name, command, ...args) {
    await owner('POST', '/servers', { name, command, args });
    await expect.poll(() => owner('GET', `/servers/${name}`)).toMatchObject({ state: 'ready' });
  }
  return { dataDir, disk, under, child, start, stop, owner, connect };
}

test('a full disk refuses runs by name, and loses nothing', { timeout: 600_000 }, async () => {
  const service = await serviceOnSmallDisk();
  const tally = await connectTally(service);
  const share = () => service.owner('POST', '/links', { toolId: 'tally/echo', localOnly: true, ...roomy });
  const [link, probe] = [await share(), guestOf((await share()).url)];
  const crowd = crowdAt(link, { size: 16 });
  const filler = join(service.disk, 'filler');

  for (let round = 0; round < (isFull ? 10 : 2); round++) {
    await isServed(crowd, 50);
    expect(() => writeFileSync(filler, Buffer.alloc(DISK_BYTES))).toThrow('ENOSPC');
    // The log may have room left inside its file, which large runs use up.
    const refusal = () => probe.start({ text: 'x'.repeat(200_000) }).catch((error) => error);
    await expect.poll(refusal).toMatchObject({ code: 'service_unavailable', message: expect.stringContaining('full') });
    expect(await codeOf(service.owner('GET', '/links'))).toBe('accepted');
    rmSync(filler);
  }
  await isServed(crowd, 50);
  await crowd.leave();
  const ownCalls = { calls: () => tally.calls().filter(({ text }) => !text.startsWith('x')) };
  await crowd.audit(service, ownCalls);
});

test('closing a link takes less disk than its results, and gives it back', async () => {
  const service = await serviceOnSmallDisk();
  await connectTally(service);
  const link = await service.owner('POST', '/links', { toolId: 'tally/echo', localOnly: true, ...roomy });
  const stored = () => statSync(pathsIn(service.disk).database).size;
  while (stored() < DISK_BYTES * 0.6) {
    expect((await guestOf(link.url).run({ text: 'x'.repeat(500_000) })).state).toBe('succeeded');
  }
  const { bavail, bsize } = statfsSync(service.disk);
  expect(bavail * bsize).toBeLessThan(stored() / 2);
  expect(await service.owner('POST', `/links/${link.id}/close`)).toMatchObject({ status: 'closed' });
  expect(stored()).toBeLessThan(2 ** 20);
});

test('on a disk with no room at all, a link can still be closed', async () => {
  const service = await serviceOnSmallDisk();
  await connectTally(service);
  const link = await service.owner('POST', '/links', { toolId: 'tally/echo', localOnly: true, ...roomy });
  const { database, reserve } = pathsIn(service.disk);
  while (statSync(database).size < DISK_BYTES * 0.4) await guestOf(link.url).run({ text: 'x'.repeat(500_000) });
  await expect.poll(() => statSync(reserve).size).toBe(8 * 2 ** 20);
  expect(() => writeFileSync(join(service.disk, 'filler'), Buffer.alloc(DISK_BYTES))).toThrow('ENOSPC');
  // The log may have room left inside its file, which these use up.
  const another = () => codeOf(service.owner('POST', '/links', { toolId: 'tally/echo', localOnly: true }));
  while ((await another()) === 'accepted');
  expect(await another()).toBe('service_unavailable');

  expect(await service.owner('POST', `/links/${link.id}/close`)).toMatchObject({ status: 'closed' });
  expect(statSync(database).size).toBeLessThan(2 ** 20);
});

test("a guest's runs cannot use up the room that is held for the owner", async () => {
  const service = await serviceOnSmallDisk();
  await connectTally(service);
  const share = () => service.owner('POST', '/links', { toolId: 'tally/echo', localOnly: true, ...roomy });
  const [busy, ...others] = [await share(), await share(), await share()];
  const reserved = () => statSync(pathsIn(service.disk).reserve, { throwIfNoEntry: false })?.size ?? 0;
  await expect.poll(reserved).toBe(8 * 2 ** 20);
  expect(() => writeFileSync(join(service.disk, 'filler'), Buffer.alloc(DISK_BYTES))).toThrow('ENOSPC');
  for (const link of [...others, busy]) {
    while ((await codeOf(guestOf(busy.url).start({ text: 'x'.repeat(100_000) }))) === 'accepted');
    expect(await service.owner('POST', `/links/${link.id}/close`)).toMatchObject({ status: 'closed' });
    await expect.poll(reserved).toBeGreaterThan(4 * 2 ** 20);
  }
});

test('the service starts on a full disk, and names the cause once its reserve is gone too', async () => {
  const service = await serviceOnSmallDisk();
  const { reserve } = pathsIn(service.disk);
  const fill = (name) =>
    expect(() => writeFileSync(join(service.disk, name), Buffer.alloc(DISK_BYTES))).toThrow('ENOSPC');
  await expect.poll(() => statSync(reserve).size).toBe(8 * 2 ** 20);
  await service.stop();
  fill('first');
  await (await service.start()).stop();
  rmSync(reserve);
  fill('second');
  await expect(service.start()).rejects.toThrow(/The disk that holds .* is full/);
});

if (hasFeatures('secrets')) {
  test('a secret that cannot be saved names the full disk', async () => {
    const service = await serviceOnSmallDisk();
    expect(() => writeFileSync(join(service.disk, 'filler'), Buffer.alloc(DISK_BYTES))).toThrow('ENOSPC');
    await expect(service.owner('PUT', '/secrets/TOKEN', { value: 'a value to keep' })).rejects.toThrow(/is full/);
  });
}

test('a service whose folder has become read-only still stops', async () => {
  const { dataDir, under, child } = await serviceOnSmallDisk();
  const inside = (...words) => execFileSync(under[0], [...under.slice(1), ...words], { encoding: 'utf8' });
  inside('mount', '--bind', '--read-only', dataDir, dataDir);
  expect(inside(process.execPath, cliPath, '--data-dir', dataDir, 'stop')).toContain('has stopped');
  await expect.poll(() => child.exitCode).toBe(0);
});
