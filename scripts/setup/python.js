import { join } from 'node:path';
import { cache, run, say } from './run.js';
import { whenChanged } from './stamp.js';

/** Keeps the virtual environment `.cache/<name>` in step with a requirements file. Returns its `bin` folder. */
export function installPython(name, requirements) {
  const folder = join(cache, name);
  const bin = join(folder, 'bin');
  whenChanged(join(folder, '.requirements'), [requirements], () => {
    say(`Installing ${requirements}…`);
    run('python3', ['-m', 'venv', folder]);
    run(join(bin, 'python'), ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', '-r', requirements]);
  });
  return bin;
}
