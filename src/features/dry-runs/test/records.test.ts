import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { archiveOf } from '../../../../test/formats/place.ts';
import { atFileEnd, tempFolder } from '../../../../test/support/service.ts';
import { openCore } from '../../../platform/core.ts';
import { pathsIn } from '../../../platform/system/paths.ts';
import { backUp } from '../../../programs/cli/upkeep/backup.ts';
import { features } from '../../../programs/features.ts';
import { type DryRunRecord, openRecords, readRecords } from '../records.ts';
import { findings } from '../upkeep.ts';

const least: DryRunRecord = {
  id: 'z',
  root: '/no/such/project',
  state: 'on',
  confinement: 'overlay',
  hasOverlays: true,
  allowed: { hosts: [], keys: [] },
  blocked: [],
  ignore: [],
  hide: [],
  createdAt: 1799000000002,
};
const most: Required<DryRunRecord> = {
  id: 'a',
  root: '/no/such/"Grüße" 分享',
  scope: '123',
  agent: { id: 'agent-1', name: "O'Brien" },
  state: 'off',
  ended: true,
  confinement: 'copy',
  hasOverlays: false,
  fallback: { reason: 'asked', detail: 'A copy was asked for.' },
  allowed: { hosts: ['b.invalid', '*.a.invalid:8443'], keys: ['MODEL_KEY'], paths: ['/opt/notes'] },
  blocked: Array.from({ length: 12 }, (_, index) => ({
    kind: index % 2 ? 'network' : 'reported',
    target: `["${12 - index}"]\0\n😀`,
    count: index + 1,
    at: 1799000000100 - index,
  })),
  testCommand: 'true',
  ignore: ['dist/', '*.log'],
  hide: ['/opt/private'],
  verdict: { command: 'true', outcome: 'failed', exitCode: 1, log: 'a\0\nb', version: 'v', at: 5, milliseconds: 0 },
  failure: 'Nothing was applied.',
  createdAt: 1799000000001,
};

/** The kept folder of format 1, with these dry runs in place of its own if any are given. */
function format1(records?: DryRunRecord[]) {
  const folder = tempFolder();
  execFileSync('tar', ['-xzf', archiveOf(1), '--no-same-owner', '-C', folder, 'data']);
  const paths = pathsIn(join(folder, 'data'));
  const db = new Database(paths.database);
  if (records) db.prepare("UPDATE settings SET value = ? WHERE name = 'dry-runs'").run(JSON.stringify(records));
  const saved = JSON.parse(db.prepare("SELECT value FROM settings WHERE name = 'dry-runs'").pluck().get());
  db.close();
  return { paths, saved };
}

function open(dataDir = tempFolder()) {
  const core = openCore(dataDir, features);
  atFileEnd(core.close);
  return { ...core, db: core.store.db, records: openRecords(core) };
}

test.each([
  ['the dry run of the kept folder', undefined, 1],
  ['every field, and the order of dry runs and of blocked attempts', [least, most, { ...most, id: 'm' }], 3],
  ['an empty list', [], 0],
])('the migration from format 1 keeps %s', (_what, given, count) => {
  const { paths, saved } = format1(given);
  const { records, setting } = open(paths.dataDir);
  expect(records.all).toHaveLength(count);
  expect(records.all).toStrictEqual(saved);
  expect(setting('dry-runs', 'gone').get()).toBe('gone');
});

test('saving writes one dry run whole, in its place, and no other', async () => {
  const { records, db } = open();
  const [first, second] = [structuredClone(least), structuredClone(most)];
  for (const record of [first, second]) {
    records.all.push(record);
    await records.save(record);
  }
  expect(readRecords(db)).toStrictEqual([least, most]);
  first.state = 'off';
  second.blocked = [];
  await records.save(first);
  expect(readRecords(db)).toStrictEqual([{ ...least, state: 'off' }, most]);
});

test('a late save does not bring back a dry run that was removed', async () => {
  const { records, db } = open();
  records.all.push(most);
  await records.save(most);
  records.all.pop();
  await records.save(most, { event: 'ended' });
  await records.save(most);
  expect([readRecords(db), db.prepare('SELECT * FROM dry_run_blocks').all()]).toEqual([[], []]);
});

test('doctor and backup read a store of format 1, and leave it as it is', async () => {
  const { paths } = format1([least, most]);
  const before = readFileSync(paths.database);
  expect((await findings(paths, true)).map(({ problem }) => problem)).toEqual(
    [least, most].map(({ root }) => `${root} is no longer there.`),
  );
  const { dataDir, leftOut } = await backUp(paths, tempFolder());
  expect(leftOut).toEqual([least, most].map(({ root }) => expect.stringContaining(`${root} has lost its files`)));
  expect(open(dataDir).records.all).toStrictEqual([least, most]);
  expect(readFileSync(paths.database).equals(before)).toBe(true);
});
