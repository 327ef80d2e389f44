import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { runCli, startService, tempFolder } from '../../../../test/support/service.ts';
import { enrolPasskey } from '../../../../test/support/software-passkey.ts';

const first = await startInProcess();
await (await enrolPasskey(first)).signed('POST', '/passkeys/recovery-code');
await first.owner('POST', '/gated-tools/add', { name: 'wipe' });
const head = await first.owner('GET', '/ledger/head');
await first.stop();

test('the CLI exports a head, verifies against it, and fails on a damaged ledger that can still be browsed', async () => {
  const service = await startService({ dataDir: first.dataDir });
  const { stdout } = await runCli(['audit', 'head', '--data-dir', service.dataDir]);
  const file = join(tempFolder(), 'head.txt');
  // As Windows PowerShell saves a command's output.
  writeFileSync(file, `\uFEFF${stdout.trim()}\r\n`, 'utf16le');
  expect(await service.cli('audit', 'verify', '--head', file)).toMatchObject({
    code: 0,
    json: { signatures: 1, head },
  });
  expect((await service.cli('audit', 'verify', '--head', stdout.slice(0, 20))).stderr).toContain('--head takes');

  new Database(service.paths.database).exec("UPDATE ledger SET entry = '{' WHERE seq = 2").close();
  expect(await service.cli('audit', 'verify')).toMatchObject({ code: 1, json: { fault: { seq: 2 } } });
  expect(await service.owner('GET', '/ledger?before=4')).toMatchObject([{ seq: 3 }, { event: 'entry.unreadable' }, {}]);
});
