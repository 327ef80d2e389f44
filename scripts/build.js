import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { build, mergeConfig, runnerImport } from 'vite';

process.chdir(join(import.meta.dirname, '..'));
// Vitest sets this to "test", which would give the pages development builds.
process.env.NODE_ENV = 'production';

// Node 20 cannot run TypeScript by itself.
const { module } = await runnerImport('./build/all.ts', { logLevel: 'warn' });
const quietly = {
  configFile: false,
  logLevel: 'warn',
  build: { rolldownOptions: { checks: { bundlerTimings: false } } },
};
for (const config of module.builds) await build(mergeConfig(config, quietly));
// npm does this only when it links the command, so a rebuild would break a linked one.
chmodSync('dist/cli.js', 0o755);
