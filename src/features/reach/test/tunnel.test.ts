import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { atFileEnd, guestOf, startService } from '../../../../test/support/service.ts';
import { isRunning } from '../../../../test/support/stand-ins/program.ts';
import { reachBecomes, standInTunnel } from '../../../../test/support/tunnel.ts';
import { shareText } from './links.ts';

const unreachableFinding = expect.objectContaining({
  problem: expect.stringContaining('cloudflared could not be started'),
});

async function serviceWithTunnel(env = {}) {
  const tunnel = await standInTunnel();
  return { tunnel, service: await startService({ env: { ...tunnel.env, ...env } }) };
}

test('a tunnel to the guest port runs only while a public link needs it', async () => {
  const { tunnel, service } = await serviceWithTunnel({ TUNNEL_TOKEN: 'theirs', OPENAI_API_KEY: 'secret' });
  await shareText(service, { localOnly: true });
  expect(await service.owner('GET', '/reach')).toMatchObject({ state: 'idle' });

  const link = await shareText(service);
  const status = await reachBecomes(service, 'reachable');
  expect(tunnel.launches()).toHaveLength(1);
  const [{ pid, args, env, hostname }] = tunnel.launches();
  expect(status).toMatchObject({ linkBase: `https://${hostname}/s`, stableLinks: false });
  expect(args[args.indexOf('--url') + 1]).toBe(service.origins.guest);
  expect(args[args.indexOf('--metrics') + 1]).toMatch(/^127\.0\.0\.1:/);
  expect(readFileSync(args[args.indexOf('--config') + 1], 'utf8').trim()).toBe('{}');
  expect(JSON.stringify(env)).not.toMatch(/TUNNEL_TOKEN|OPENAI_API_KEY/);

  const { base, token } = guestOf((await service.owner('GET', `/links/${link.id}`)).url);
  const reply = await tunnel.request(`${base}/link`, { headers: { authorization: `Bearer ${token}` } });
  expect(JSON.parse(reply.text).title).toBe(link.title);

  await service.owner('POST', `/links/${link.id}/close`);
  expect((await reachBecomes(service, 'idle')).linkBase).toBeUndefined();
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("an error that quotes the provider's API address gives no link, a cause and a spaced retry", async () => {
  const { tunnel, service } = await serviceWithTunnel();
  tunnel.plan({ fail: 'failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": i/o timeout' });
  const link = await shareText(service);
  const { linkBase, problem } = await reachBecomes(service, 'unreachable');
  expect(linkBase).toBeUndefined();
  expect(JSON.stringify(await service.owner('GET', `/links/${link.id}`))).not.toContain('trycloudflare');
  expect(problem).toMatchObject({ code: 'tunnel_failed', message: expect.stringContaining('i/o timeout') });
  expect(problem.retryAt - tunnel.launches()[0].at).toBeGreaterThanOrEqual(5000);

  tunnel.plan({
    fail: 'Error unmarshaling QuickTunnel response: error code: 1015 status_code="429 Too Many Requests"',
  });
  await service.owner('POST', '/reach/retry');
  await expect.poll(async () => (await service.owner('GET', '/reach')).problem.code).toBe('tunnel_rate_limited');

  tunnel.plan({});
  await service.owner('POST', '/reach/retry');
  expect((await reachBecomes(service, 'reachable')).problem).toBeUndefined();
});

test('a connector that loses its connection keeps its address, and is gone after kill -9 of the service', async () => {
  const { tunnel, service } = await serviceWithTunnel();
  await shareText(service);
  const { linkBase } = await reachBecomes(service, 'reachable');
  tunnel.plan({ disconnected: true });
  expect(await reachBecomes(service, 'unreachable')).toMatchObject({
    linkBase,
    problem: { code: 'tunnel_disconnected' },
  });
  await service.owner('PUT', '/reach/settings', { via: 'tunnel' });
  expect(tunnel.launches()).toHaveLength(1);

  const [{ pid }] = tunnel.launches();
  expect(isRunning(pid)).toBe(true);
  await service.stop('SIGKILL');
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test('--cloudflared takes a bare name from the PATH', async () => {
  const tunnel = await standInTunnel();
  const env = {
    ...tunnel.env,
    SHARELET_CLOUDFLARED: 'cloudflared',
    PATH: tunnel.folder + delimiter + process.env.PATH,
  };
  const service = await startService({ env });
  await shareText(service);
  await reachBecomes(service, 'reachable');
  await service.stop();
  expect(isRunning(tunnel.launches()[0].pid)).toBe(false);
});

test("the tunnel stays for the result of a link's last run", async () => {
  const { tunnel, service } = await serviceWithTunnel();
  const [link, other] = [await shareText(service, { runsLimit: 1 }), await shareText(service)];
  const { linkBase } = await reachBecomes(service, 'reachable');
  const { token, run } = guestOf(link.localUrl);
  const { id } = await run({ text: 'the  last' });
  await service.owner('POST', `/links/${other.id}/close`);

  expect(await service.owner('GET', '/reach')).toMatchObject({ state: 'reachable', linkBase });
  const reply = await tunnel.request(`${linkBase}/api/v1/runs/${id}`, {
    headers: { authorization: `Bearer ${token}` },
  });
  expect(JSON.parse(reply.text).result.structuredContent.text).toBe('the last');
});

test('a missing cloudflared is named, and the link still works on this computer', async () => {
  const service = await startService();
  expect(await service.owner('GET', '/findings')).not.toContainEqual(unreachableFinding);
  const link = await shareText(service);
  const { problem } = await reachBecomes(service, 'unreachable');
  expect(problem).toMatchObject({ code: 'connector_missing', message: expect.stringContaining('no-such-cloudflared') });
  expect(await service.owner('GET', '/findings')).toContainEqual(unreachableFinding);
  expect((await guestOf(link.url).run({ text: 'here' })).state).toBe('succeeded');
});

test('neither an altered cached copy nor a wrong download is ever launched', async () => {
  const asked = [];
  let impostor = '';
  const downloads = createServer((request, response) => {
    asked.push(request.url);
    response.end(impostor);
  }).listen(0, '127.0.0.1');
  await once(downloads, 'listening');
  atFileEnd(() => downloads.close());
  const from = `http://127.0.0.1:${downloads.address().port}`;
  const service = await startService({ env: { SHARELET_CLOUDFLARED: '', SHARELET_CLOUDFLARED_DOWNLOADS: from } });
  const folder = join(service.paths.stateDir, 'tunnel');
  const trace = join(service.dataDir, 'launched');
  impostor = `#!/bin/sh\ntouch "${trace}"\n`;
  mkdirSync(folder);
  writeFileSync(join(folder, 'cloudflared'), impostor, { mode: 0o700 });

  await shareText(service);
  expect((await reachBecomes(service, 'unreachable')).problem.code).toBe('checksum_mismatch');
  expect(asked[0]).toMatch(/^\/2026\.10\.7\/cloudflared-/);
  expect(existsSync(trace)).toBe(false);
  expect(readdirSync(folder)).toEqual(['config.yml']);
});
