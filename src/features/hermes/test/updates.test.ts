import { appendFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createHermes } from '../../../../test/support/hermes.ts';
import { runCli, startService } from '../../../../test/support/service.ts';
import { pathsIn } from '../../../platform/system/paths.ts';

const backdate = (dataDir) => utimesSync(pathsIn(dataDir).serviceRecord, 1, 1);
const cliOf = ({ home, dataDir }) => ({
  install: () => runCli(['--data-dir', dataDir, 'hermes', 'install', '--home', home]),
  run: (...words) => runCli(['--data-dir', dataDir, ...words]),
});

test('installing stops a service that Hermes started before the update, and no other', async () => {
  const hermes = await createHermes();
  const { install, run } = cliOf(hermes);
  const session = await hermes.open();
  await session.slash('/sharelet');
  const { pid } = hermes.service();
  await install();
  expect(hermes.service().pid).toBe(pid);
  backdate(hermes.dataDir);
  await install();
  expect((await run('status')).stdout).toContain('not running');
  expect(await session.slash('/sharelet')).toContain('Sharelet is running');
});

test("the owner's older service and an older plugin are named, with the remedy", async () => {
  const service = await startService();
  const hermes = await createHermes({ service });
  const { install, run } = cliOf(hermes);
  await hermes.open();
  appendFileSync(join(hermes.home, 'plugins/sharelet/guard.py'), '\n');
  expect((await run('doctor')).stdout).toContain('Run "sharelet hermes install"');
  await install();
  expect((await run('doctor')).stdout).not.toContain('sharelet hermes install');

  backdate(service.dataDir);
  for (const { stdout } of [await install(), await run('doctor')]) expect(stdout).toContain('Run "sharelet stop"');
});

test('a revoked Hermes is told the remedy, and works at once when it is restored', async () => {
  const hermes = await createHermes({ service: await startService() });
  const { run } = cliOf(hermes);
  const session = await hermes.open();
  // Leaves several connections open, each with the present key.
  await Promise.all(Array.from({ length: 12 }, () => session.slash('/sharelet')));
  await run('agents', 'revoke', 'Hermes');
  await run('agents', 'restore', 'Hermes');
  expect(await session.slash('/sharelet')).toContain('Sharelet is running');
  await run('agents', 'revoke', 'Hermes');
  await expect.poll(() => session.slash('/sharelet')).toContain('sharelet agents restore Hermes');
});
