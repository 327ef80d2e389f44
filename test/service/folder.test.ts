import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { listen } from '../../src/platform/doors/listen.ts';
import { atFileEnd, runCli, startService, tempFolder } from '../support/service.ts';

async function occupy(port, onRequest) {
  const server = createServer(onRequest).listen(port, '127.0.0.1');
  atFileEnd(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return server.address().port;
}

test('a data folder has one service, which stops even while a request is held', async () => {
  const service = await startService();
  const second = await service.cli('start', '--no-open', '--port', '0', '--guest-port', '0');
  expect([second.code, second.stderr]).toEqual([1, expect.stringContaining('already running')]);

  const { version } = await service.owner('GET', '/changes');
  const held = service.owner('GET', `/changes?since=${version}`).catch(() => {});
  expect((await service.cli('stop')).json).toEqual({ stopped: true });
  await held;
  expect(await service.cli('status')).toMatchObject({ code: 1, json: { running: false } });
});

test('commands that race to start the service all use one', async () => {
  const dataDir = tempFolder();
  const run = (command) => runCli([command, '--json'], { env: { SHARELET_DATA_DIR: dataDir } });
  atFileEnd(() => run('stop'));
  const results = await Promise.all([run('links'), run('links'), run('links')]);
  expect(results.map(({ json }) => json)).toEqual([[], [], []]);
});

test("the Python Sharelet's files in the same folder are left alone, and ours are private", async () => {
  const dataDir = tempFolder();
  const theirs = { 'owner-entry.txt': 'http://127.0.0.1:9271/#their-key\n', 'sharelet.sqlite3': 'their data' };
  for (const [name, text] of Object.entries(theirs)) writeFileSync(join(dataDir, name), text);
  const service = await startService({ dataDir });
  expect(readFileSync((await service.cli('status')).json.entryFile, 'utf8')).toContain('#ticket=');
  await service.stop();
  expect(readdirSync(dataDir).sort()).toEqual([...Object.keys(theirs), 'service'].sort());
  for (const [name, text] of Object.entries(theirs)) expect(readFileSync(join(dataDir, name), 'utf8')).toBe(text);
  expect(statSync(service.paths.stateDir).mode & 0o777).toBe(0o700);
});

test("a program that takes a dead service's port is sent no key", async () => {
  const service = await startService();
  await service.stop('SIGKILL');
  const seen = [];
  await occupy(new URL(service.origins.console).port, (request, reply) => {
    seen.push(JSON.stringify([request.url, request.headers]));
    reply.end('{"proof":"a guess"}');
  });
  expect((await service.cli('status')).json).toEqual({ running: false });
  expect(seen).toHaveLength(1);
  expect(seen[0]).not.toContain(service.ownerKey);
});

test('a usual port that is taken gives way and is remembered, and one that was asked for does not', async () => {
  const taken = await occupy(0);
  const usual = { get: () => taken, set: vi.fn() };
  const [first, second] = [createServer(), createServer()];
  atFileEnd(() => Promise.all([first.close(), second.close()]));
  const port = await listen(first, { asked: undefined, usual });
  expect(port).not.toBe(taken);
  expect(usual.set).toHaveBeenCalledWith(port);
  await expect(listen(second, { asked: taken, usual })).rejects.toThrow(`Port ${taken} is in use`);
});
