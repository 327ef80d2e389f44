import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { cache, fail, root, run, say } from './setup/run.js';
import { installSystemPackages, TOOLCHAIN } from './setup/system.js';

installSystemPackages(TOOLCHAIN);
await setUpSideBySide(['system', 'checkout', 'python', 'hermes', 'later-hermes', 'jupyter', 'servers', 'node22']);

const pythonBin = join(cache, 'python/bin');
const pythonSources = execFileSync(
  'git',
  [
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
    '*.py',
    ':!test',
    ':!*/test/*',
    ':!bench',
    ':!*/test_*.py',
  ],
  { cwd: root, encoding: 'utf8' },
)
  .split('\0')
  .filter(Boolean);

check('node_modules/.bin/biome', 'check', '--error-on-warnings');
check('node_modules/.bin/tsc');
check(join(pythonBin, 'ruff'), 'check');
check(join(pythonBin, 'ruff'), 'format', '--check');
if (pythonSources.length > 0) {
  check(join(pythonBin, 'mypy'), '--strict', '--cache-dir', join(cache, 'mypy'), ...pythonSources);
}
check('node_modules/.bin/vitest', 'run', ...process.argv.slice(2));

function check(program, ...args) {
  say(`\n> ${[program.split('/').at(-1), ...args].join(' ')}`);
  run(program, args, { stdio: 'inherit' });
}

/** Compiling SQLite keeps one core busy for minutes, while the other steps mostly download. */
async function setUpSideBySide(steps) {
  const exits = await Promise.all(steps.map((step) => once(fork(join(root, 'scripts/setup/step.js'), [step]), 'exit')));
  const failed = steps.filter((_step, index) => exits[index][0] !== 0);
  if (failed.length > 0) fail(`Set-up failed: ${failed.join(', ')}. The cause is above.`);
}
