import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { noCorpus } from '../support/corpus.ts';
import { root, tempFolder } from '../support/service.ts';

test.each([
  ['true', 'No reason.', 1],
  ['true', noCorpus, 0],
  ['', 'No reason.', 0],
])('with CI=%s, a test that is skipped for "%s" ends the run with %i', (CI, note, status) => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'a.test.js'), `test('left out', ({ skip }) => skip(${JSON.stringify(note)}));`);
  const words = ['run', '--globals', '--reporter', join(root, 'test/support/no-skips.ts')];
  const run = spawnSync(join(root, 'node_modules/.bin/vitest'), words, { cwd: folder, env: { ...process.env, CI } });
  expect([run.status, run.stderr.includes('a.test.js > left out')]).toEqual([status, status === 1]);
});
