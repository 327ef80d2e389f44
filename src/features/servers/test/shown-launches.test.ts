import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { mockServer, mockTool } from '../../../../test/support/mock-server.ts';
import { tempFolder } from '../../../../test/support/service.ts';

const service = await startInProcess();
const server = mockServer();
const file = join(tempFolder(), 'mcp.json');

function configure(password, dsn = 'postgres://app:hunter-in-url@one.invalid/shop') {
  const [command, ...args] = [...server.command, '--pwd', password, `--jwt=${password}`, `--dsn=${dsn}`];
  writeFileSync(file, JSON.stringify({ mcpServers: { shop: { command, args, env: { MYSQL_PWD: password } } } }));
}
const view = () => service.owner('GET', '/servers/shop?wait=20');

test('no view of a launch shows a credential, and a review shows where it now leads', async () => {
  configure('hunter-first');
  const config = await service.owner('POST', '/configs/read', { file });
  expect(JSON.stringify(config)).not.toContain('hunter');
  expect(config.servers[0].target).toContain('--pwd ••• --jwt=••• --dsn=postgres://app:•••@one.invalid/shop');
  await service.owner('POST', '/configs/connect', { file, servers: config.servers });
  await expect.poll(view).toMatchObject({ state: 'ready' });

  server.set([mockTool('echo', { description: 'Changed.' })]);
  await service.owner('POST', '/servers/shop/reconnect');
  await expect.poll(() => service.owner('GET', '/held-tools')).toHaveLength(1);
  expect(JSON.stringify(await service.owner('GET', '/held-tools'))).not.toContain('hunter');

  configure('hunter-second', 'https://two.invalid/shop');
  await service.owner('POST', '/servers/shop/reconnect');
  await expect.poll(view).toMatchObject({ state: 'needs_approval' });
  const { before, after, fingerprint } = (await view()).change;
  expect(before + after).not.toContain('hunter');
  expect(after).toContain('https://two.invalid/shop');
  expect(/"--jwt=.*/.exec(after)[0]).not.toBe(/"--jwt=.*/.exec(before)[0]);
  await service.owner('POST', '/servers/shop/approve', { fingerprint });
  await expect.poll(view).toMatchObject({ state: 'ready' });
});
