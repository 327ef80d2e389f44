import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { cache, fail, run, say, succeeds } from './run.js';
import { whenChanged } from './stamp.js';

const LISTS = ['test/later-hermes/dependencies.txt', 'test/later-hermes/hermes.txt'];

/** Keeps `.cache/later-hermes` in step. Only wheels are taken, so nothing of theirs runs during the install. */
export function installLaterHermes() {
  const folder = join(cache, 'later-hermes');
  whenChanged(join(folder, '.requirements'), LISTS, () => {
    say('Installing the later Hermes…');
    rmSync(folder, { recursive: true, force: true });
    makeEnvironment(folder);
    const install = ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', '--root-user-action=ignore'];
    for (const list of LISTS) {
      run(join(folder, 'bin/python'), [...install, '--no-deps', '--only-binary=:all:', '-r', list]);
    }
  });
}

function makeEnvironment(folder) {
  if (succeeds('python3.14', ['-c', 'import ensurepip'])) return run('python3.14', ['-m', 'venv', folder]);
  if (!succeeds('micromamba', ['--version'])) {
    fail('The later Hermes needs Python 3.14. Install that, or micromamba, which fetches it from conda-forge.');
  }
  run('micromamba', ['create', '--yes', '--quiet', '--prefix', folder, '-c', 'conda-forge', 'python=3.14', 'pip']);
}
