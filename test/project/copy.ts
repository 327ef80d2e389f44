import { execFile } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { atFileEnd, offlineEnv, root, tempFolder } from '../support/service.ts';

/** A copy of the source, in which a test can add or remove a feature. */
export function copyOfSource() {
  const folder = tempFolder();
  const features = join(folder, 'src/features');
  for (const part of ['src', 'packs', 'examples', 'build', 'scripts', 'package.json', 'tsconfig.json']) {
    cpSync(join(root, part), join(folder, part), { recursive: true });
  }
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));

  async function run(...words) {
    const running = promisify(execFile)(process.execPath, words, { cwd: folder, env: offlineEnv() });
    // The compiler reports on standard output.
    return (await running.catch(({ message, stdout }) => Promise.reject(new Error(message + stdout)))).stdout;
  }

  return {
    features,
    editList(edit) {
      writeFileSync(join(features, 'list.ts'), edit(readFileSync(join(features, 'list.ts'), 'utf8')));
    },
    async checkAndBuild() {
      await run('node_modules/.bin/tsc');
      await run('scripts/build.js');
      const words = [join(folder, 'dist/cli.js'), '--data-dir', join(folder, 'data')];
      const sharelet = async (...more) => JSON.parse(await run(...words, '--json', ...more));
      atFileEnd(() => sharelet('stop'));
      return { sharelet, words };
    },
  };
}
