import { chmodSync, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';

const root = join(import.meta.dirname, '..');
process.chdir(root);
// Vitest sets this to "test", which would give the pages development builds.
process.env.NODE_ENV = 'production';

for (const mode of ['programs', 'guest', 'console', 'sign', 'secret', 'desktop', 'extension', 'pageScript']) {
  await build({ mode, configFile: join(root, 'vite.config.ts'), logLevel: 'warn' });
}
copyFileSync('src/features/secrets/hermes/run_script.py', 'dist/children/run_script.py');
// npm does this only when it links the command, so a rebuild would break a linked one.
chmodSync('dist/cli.js', 0o755);
