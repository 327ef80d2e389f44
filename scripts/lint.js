import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { cache, root, run, say } from './setup/run.js';

/** Ends the process if the program fails. */
export function check(program, ...args) {
  say(`\n> ${[program.split('/').at(-1), ...args].join(' ')}`);
  run(program, args, { stdio: 'inherit' });
}

/** Lints all code, and checks the types of the source. */
export function lintAndCheckTypes() {
  const pythonBin = join(cache, 'python/bin');
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const pythonSources = execFileSync('git', [...listing, '*.py', ':!test', ':!*/test/*', ':!bench', ':!*/test_*.py'], {
    cwd: root,
    encoding: 'utf8',
  })
    .split('\0')
    .filter(Boolean);

  check('node_modules/.bin/biome', 'check', '--error-on-warnings');
  check('node_modules/.bin/tsc');
  check(join(pythonBin, 'ruff'), 'check');
  check(join(pythonBin, 'ruff'), 'format', '--check');
  check(join(pythonBin, 'mypy'), '--strict', '--cache-dir', join(cache, 'mypy'), ...pythonSources);
}
