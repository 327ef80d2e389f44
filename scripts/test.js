import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { check, lintAndCheckTypes } from './lint.js';
import { fail, root } from './setup/run.js';
import { installSystemPackages, TOOLCHAIN } from './setup/system.js';

installSystemPackages(TOOLCHAIN);
await setUpSideBySide(['system', 'checkout', 'python', 'hermes', 'later-hermes', 'jupyter', 'servers', 'node22']);

lintAndCheckTypes();
check('node_modules/.bin/vitest', 'run', ...process.argv.slice(2));

/** Compiling SQLite keeps one core busy for minutes, while the other steps mostly download. */
async function setUpSideBySide(steps) {
  const exits = await Promise.all(steps.map((step) => once(fork(join(root, 'scripts/setup/step.js'), [step]), 'exit')));
  const failed = steps.filter((_step, index) => exits[index][0] !== 0);
  if (failed.length > 0) fail(`Set-up failed: ${failed.join(', ')}. The cause is above.`);
}
