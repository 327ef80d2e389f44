import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { prepareCheckout } from './setup/checkout.js';
import { installNode22 } from './setup/node22.js';
import { installPython } from './setup/python.js';
import { cache, root, run, say } from './setup/run.js';
import { installSystemPackages } from './setup/system.js';

installSystemPackages();
prepareCheckout();
const pythonBin = installPython('python', 'test/requirements.txt');
installNode22();

const pythonSources = execFileSync(
  'git',
  ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '*.py', ':!test', ':!bench', ':!*/test_*.py'],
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
